# shellcheck shell=sh
# slurm.sh FOLDER: the first process of a four-node Slurm cluster, in network, mount and PID namespaces of its own.
set -eu
cd "$1"
mount -t tmpfs tmpfs /sys/fs/cgroup # the machine's control groups are not ours to change
host=$(hostname -s)
mkdir state
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
echo CgroupPlugin=cgroup/v1 >cgroup.conf
cat >slurm.conf <<EOF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$1/munge.socket
StateSaveLocation=$1/state
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd-%n.pid
SlurmdSpoolDir=$1/spool-%n
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=n[1-4] NodeHostname=$host NodeAddr=127.0.0.1 Port=[17001-17004] CPUs=1
PartitionName=all Nodes=ALL Default=YES
EOF
munged --foreground --force --key-file munge.key --socket "$1/munge.socket" --pid-file munge.pid --seed-file seed &
until [ -S munge.socket ]; do sleep 0.1; done
slurmctld -D &
for node in n1 n2 n3 n4; do
    mkdir "spool-$node"
    slurmd -D -N "$node" &
done
wait

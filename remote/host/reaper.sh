# shellcheck shell=sh disable=SC2016
# The reaper is a command's parent. It is a child subreaper (prctl(2)), so the kernel makes it the parent of every
# orphan below it, whoever that runs as, and it stays until it has no child. A shell cannot make that call and a host
# may have no compiler, so it is written for the two interpreters that distributions come with.
#
# It runs its arguments, and prints on descriptor 4 how that ended. Its name tells process.sh what it is.

reaper_perl='
    syscall(0 + shift, 36, 1, 0, 0, 0) == 0 or exit 1;
    setpgrp;
    open my $report, ">&=4" or exit 1;
    defined(my $command = fork) or exit 1;
    if (!$command) {
        close $report;
        delete $ENV{PERL_BADLANG};
        $SIG{$_} = "DEFAULT" for qw(INT QUIT);
        exec @ARGV or exit 127;
    }
    $SIG{$_} = "IGNORE" for qw(HUP TERM PIPE USR1 USR2);
    $0 = "perfexp-reaper";
    close STDOUT;
    close STDERR;
    while ((my $ended = wait) > 0) {
        next if $ended != $command;
        syswrite $report, $? & 127 ? "killed " . ($? & 127) : "exited " . ($? >> 8);
        close $report if waitpid(-1, 1) >= 0;
    }'

# Python changes its own environment and signals as it starts, and the command is to inherit neither.
reaper_python='
import ctypes, os, signal, sys
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
if prctl(36, word(1), word(0), word(0), word(0)):
    sys.exit(1)
os.setpgid(0, 0)
with open("/proc/self/environ", "rb") as given:
    variables = dict(entry.split(b"=", 1) for entry in given.read().split(b"\0") if entry.find(b"=") > 0)
command = os.fork()
if not command:
    os.close(4)
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execve(sys.argv[1], sys.argv[1:], variables)
for number in signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2:
    signal.signal(number, signal.SIG_IGN)
prctl(15, b"perfexp-reaper")
os.close(1)
os.close(2)
while True:
    try:
        ended, status = os.wait()
    except OSError:
        break
    if ended == command:
        try:
            os.write(4, ("killed %d" % (status & 127) if status & 127 else "exited %d" % (status >> 8)).encode())
            os.waitpid(-1, os.WNOHANG)
            os.close(4)
        except OSError:
            pass'

# reaper_exec COMMAND...: becomes the reaper.
reaper_exec() {
    case $reaper_language in
    perl) PERL_BADLANG=0 exec perl -e "$reaper_perl" "$reaper_prctl" "$@" ;;
    *) exec "$reaper_language" -E -S -c "$reaper_python" "$@" ;;
    esac
}

# Sets $reaper_language to the first interpreter in which the reaper works. Fails if there is none.
reaper_find() {
    [ -n "${reaper_language-}" ] || for reaper_language in perl python3 /usr/libexec/platform-python none; do
        if [ $reaper_language = perl ]; then
            case $(uname -m) in
            x86_64) reaper_prctl=157 ;;
            aarch64 | riscv64) reaper_prctl=167 ;;
            *) continue ;;
            esac
        fi
        ! command -v $reaper_language >/dev/null ||
            [ "$(reaper_exec /bin/sh -c : 4>&1 >/dev/null 2>&1)" != 'exited 0' ] || break
    done
    [ "$reaper_language" != none ]
}

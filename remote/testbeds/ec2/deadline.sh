# shellcheck shell=sh disable=SC2154
# Run by cloud-init early in each boot. It installs a service that powers the instance off, which ends it, at
# $deadline, in seconds since 1970. The service sleeps until then, and needs cloud-init for no later boot.
# $etc is /etc.

cat >"$etc/perfexp-deadline" <<END
while left=\$(($deadline - \$(date +%s))) && [ "\$left" -gt 0 ]; do
    sleep "\$left"
done
systemctl poweroff
END

cat >"$etc/systemd/system/perfexp-deadline.service" <<END
[Unit]
Description=End this instance at perfexp's deadline

[Service]
ExecStart=/bin/sh $etc/perfexp-deadline
Restart=always
RestartSec=10
OOMScoreAdjust=-1000

[Install]
WantedBy=multi-user.target
END

systemctl enable perfexp-deadline.service
systemctl start --no-block perfexp-deadline.service

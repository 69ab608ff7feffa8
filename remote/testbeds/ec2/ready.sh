# shellcheck shell=sh
# Waits for the end of the first boot, whose work would disturb the trials, and fails unless the deadline is armed.
# cloud-init's status is no verdict: it is not 0 after mere warnings.
cloud-init status --wait >/dev/null 2>&1
systemctl is-enabled --quiet perfexp-deadline.service && systemctl is-active --quiet perfexp-deadline.service

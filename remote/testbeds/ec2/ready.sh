# shellcheck shell=sh
# Waits for the end of the first boot, whose work would disturb the trials, and fails unless the deadline is armed.
# cloud-init's exit status is no verdict, as it is not 0 after mere warnings; but it prints none if it could not wait.
# On the Red Hat family that takes root.
as_root='sudo -n'
[ "$(id -u)" != 0 ] || as_root=
said=$($as_root cloud-init status --wait 2>&1)
case $said in
*'status: '*) ;;
*) printf '%s\n' "$said" >&2 && exit 9 ;;
esac
systemctl is-enabled --quiet perfexp-deadline.service && systemctl is-active --quiet perfexp-deadline.service

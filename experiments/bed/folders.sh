# shellcheck shell=sh
# Every fork costs about a millisecond of every trial, hence the builtins.

# folder_empty FOLDER: leaves it there and empty.
folder_empty() {
    for folder_entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
        if [ -e "$folder_entry" ] || [ -L "$folder_entry" ]; then
            rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1" && rm -rf "$1"; } || return
            break
        fi
    done
    [ -d "$1" ] || mkdir "$1" # its parent may have gone with the journal's replay, and must stay gone
}

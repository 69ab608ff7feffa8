/* A tree of files to lay over the host's, and a script that does so. */
#include <string.h>

#include "base/text.h"
#include "experiments/production/boot_script.h"
#include "experiments/production/host_files.h"

#define PREFIX "root"

static const char OPENING[] =
    "set -eu\n"
    "cd \"$(dirname \"$0\")\"\n"
    "export PATH=\"$PATH:/usr/sbin:/sbin\"\n"
    "[ \"$(id -u)\" = 0 ] || { echo 'run this as root' >&2 && exit 1; }\n"
    "for program in systemctl%s%s; do\n"
    "    command -v $program >/dev/null || { echo \"install $program first\" >&2 && exit 1; }\n"
    "done\n\n";

static void add_update(struct arena *arena, const struct optional_file *file, struct buffer *out)
{
    if (file->present) {
        buffer_add_text(out, file->update ? file->update : "");
    } else if (!file->update) {
        buffer_printf(out, "rm -f %s\n", file->path);
    } else {
        buffer_printf(out, "if [ -e %s ]; then\n    rm %s\n", file->path, file->path);
        for (char **line = text_split(arena, file->update, "\n", NULL); *line; line++)
            buffer_printf(out, "    %s\n", *line);
        buffer_add_text(out, "fi\n");
    }
}

static void write_files(struct config_export *self)
{
    struct arena *arena = self->arena;
    struct optional_files optional = host_files_add(self, PREFIX);
    struct buffer out = {0};
    buffer_add_text(&out, "#!/bin/sh\n");
    export_heading(self, &out);
    buffer_printf(&out, OPENING, self->programs.count ? " " : "",
                  text_join(arena, self->programs.texts, self->programs.count, " "));
    for (const struct folder_file *file = self->folder.files; file < self->folder.files + self->folder.count; file++)
        buffer_printf(&out, "install -D -m %o %s %s\n", file->mode, shell_quote(arena, file->path),
                      shell_quote(arena, file->path + strlen(PREFIX)));
    buffer_add_text(&out, "\n# What an earlier export left goes, and the boot's files are brought up to date.\n");
    for (size_t i = 0; i < optional.count; i++)
        add_update(arena, &optional.items[i], &out);
    buffer_add_text(&out, "\nsystemctl daemon-reload\n"
                          "systemctl -q enable " HOST_FILES_UNIT "\n"
                          "systemctl restart " HOST_FILES_UNIT "\n"
                          "echo 'Installed. Kernel arguments and modules change at the next boot.'\n");
    folder_add(&self->folder, "install.sh", 0755, &out);
}

const struct config_format config_format_files = {
    .name = "files",
    .instructions =
        "Copy this folder to the host, and run there:\n\n"
        "    sudo ./install.sh\n"
        "    sudo reboot\n\n"
        "That lays " PREFIX "/ over the host's files, in place of an earlier export. " HOST_FILES_UNIT
        " sets at each boot\nwhat has no file of its own, so give your own service After=" HOST_FILES_UNIT
        ". The interface that it\ntunes is the default route's, unless " BOOT_SCRIPT_DEFAULTS " says DEV=NAME.\n",
    .write = write_files,
};

/* An Ansible role. Its tasks only copy and remove files, and all else is a handler, so a second run changes nothing. */
#include <string.h>

#include "base/text.h"
#include "base/tree.h"
#include "experiments/production/boot_script.h"
#include "experiments/production/host_files.h"

#define PREFIX "files"
#define RESTART "Apply perfexp's settings"
#define REBOOT "perfexp changed the boot"

static const char DEFAULTS[] = "\n# The interface to tune. If this is empty, it is that of the default route.\n"
                               "perfexp_interface: \"\"\n";

static const char CHECK_TASK[] = "\n- name: Look for the programs that the settings need\n"
                                 "  ansible.builtin.shell: PATH=$PATH:/usr/sbin:/sbin command -v {{ item }}\n"
                                 "  loop: [%s]\n"
                                 "  changed_when: false\n"
                                 "  check_mode: false\n";

static const char LAST_TASKS[] = "\n- name: Name the interface\n"
                                 "  ansible.builtin.copy:\n"
                                 "    content: \"DEV={{ perfexp_interface | quote }}\\n\"\n"
                                 "    dest: " BOOT_SCRIPT_DEFAULTS "\n"
                                 "    mode: \"0644\"\n"
                                 "  when: perfexp_interface | length > 0\n"
                                 "  notify: " RESTART "\n"
                                 "\n- name: Enable " HOST_FILES_UNIT "\n"
                                 "  ansible.builtin.systemd:\n"
                                 "    name: " HOST_FILES_UNIT "\n"
                                 "    enabled: true\n"
                                 "  ignore_errors: \"{{ ansible_check_mode }}\"\n";

static const char LAST_HANDLERS[] = "\n- name: " RESTART "\n"
                                    "  ansible.builtin.systemd:\n"
                                    "    name: " HOST_FILES_UNIT "\n"
                                    "    daemon_reload: true\n"
                                    "    state: restarted\n"
                                    "  ignore_errors: \"{{ ansible_check_mode }}\"\n"
                                    "\n- name: Ask for a reboot\n"
                                    "  ansible.builtin.debug:\n"
                                    "    msg: Kernel arguments and modules change at the next boot.\n"
                                    "  listen: " REBOOT "\n";

/* A JSON string is one of YAML. The tag keeps Ansible from taking braces in it for a template. */
static const char *literal(struct arena *arena, const char *text)
{
    struct buffer out = {0};
    buffer_add_text(&out, strchr(text, '{') ? "!unsafe " : "");
    node_write(&out, &(struct node){.text = text}, false);
    return buffer_finish(&out, arena);
}

static void add_notify(struct optional_files optional, const char *path, struct buffer *out)
{
    buffer_add_text(out, "  notify:\n    - " RESTART "\n");
    for (size_t i = 0; i < optional.count; i++)
        if (optional.items[i].update && text_equal(optional.items[i].path, path))
            buffer_printf(out, "    - Update the boot for %s\n    - " REBOOT "\n", path);
}

/* `copy` makes the folders only for a `dest` that ends in a slash. */
static void add_copy(struct arena *arena, const struct folder_file *file, struct optional_files optional,
                     struct buffer *out)
{
    const char *path = file->path + strlen(PREFIX);
    buffer_printf(out,
                  "\n- name: %s\n  ansible.builtin.copy:\n    src: %s\n    dest: %s\n    mode: \"%04o\"\n"
                  "    directory_mode: \"0755\"\n",
                  literal(arena, arena_printf(arena, "Install %s", path)), literal(arena, path + 1),
                  literal(arena, arena_copy(arena, path, (size_t)(strrchr(path, '/') + 1 - path))), file->mode);
    add_notify(optional, path, out);
}

static void add_tasks(struct config_export *self, struct optional_files optional)
{
    struct buffer out = {0};
    export_heading(self, &out);
    export_comment(&out, "Each setting and its gain is in a file under " PREFIX "/, and README.txt lists them all.");
    if (self->programs.count)
        buffer_printf(&out, CHECK_TASK, text_join(self->arena, self->programs.texts, self->programs.count, ", "));
    for (size_t i = 0; i < self->folder.count; i++)
        add_copy(self->arena, &self->folder.files[i], optional, &out);
    for (const struct optional_file *file = optional.items; file < optional.items + optional.count; file++) {
        if (file->present)
            continue;
        buffer_printf(&out,
                      "\n- name: Remove an earlier export's %s\n  ansible.builtin.file:\n    path: %s\n"
                      "    state: absent\n",
                      file->path, file->path);
        add_notify(optional, file->path, &out);
    }
    buffer_add_text(&out, LAST_TASKS);
    folder_add(&self->folder, "tasks/main.yml", 0644, &out);
}

static void add_handlers(struct config_export *self, struct optional_files optional)
{
    struct buffer out = {0};
    export_heading(self, &out);
    for (const struct optional_file *file = optional.items; file < optional.items + optional.count; file++) {
        if (!file->update)
            continue;
        buffer_printf(&out,
                      "\n- name: Update the boot for %s\n  ansible.builtin.shell:\n    cmd: %s|\n"
                      "      set -e\n      PATH=$PATH:/usr/sbin:/sbin\n",
                      file->path, strchr(file->update, '{') ? "!unsafe " : "");
        for (char **line = text_split(self->arena, file->update, "\n", NULL); *line; line++)
            buffer_printf(&out, "      %s\n", *line);
    }
    buffer_add_text(&out, LAST_HANDLERS);
    folder_add(&self->folder, "handlers/main.yml", 0644, &out);
}

static void write_role(struct config_export *self)
{
    struct optional_files optional = host_files_add(self, PREFIX);
    add_tasks(self, optional);
    add_handlers(self, optional);
    struct buffer out = {0};
    export_heading(self, &out);
    buffer_add_text(&out, DEFAULTS);
    folder_add(&self->folder, "defaults/main.yml", 0644, &out);
}

const struct config_format config_format_ansible = {
    .name = "ansible",
    .instructions =
        "This folder is a role. Put it at roles/perfexp beside a playbook such as:\n\n"
        "    - hosts: web\n"
        "      become: true\n"
        "      roles: [perfexp]\n\n"
        "Then reboot the hosts; a handler of yours can listen for \"" REBOOT "\". " HOST_FILES_UNIT "\n"
        "sets at each boot what has no file of its own, so give your own service After=" HOST_FILES_UNIT ".\n"
        "The interface that it tunes is the default route's, unless the variable perfexp_interface names another.\n",
    .write = write_role,
};

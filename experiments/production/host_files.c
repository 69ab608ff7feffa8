#include "experiments/production/host_files.h"

#include <string.h>

#include "base/embedded.h"
#include "base/text.h"
#include "experiments/production/boot_script.h"

extern const struct embedded_file production_files[];

enum place_index {
    GRUB,
    MODPROBE,
    MODULES,
    SYSCTL,
    NFTABLES,
    PLACE_COUNT,
};

/* "zz" sorts after the distributions' numbers, and the last file wins. */
static const char *const paths[PLACE_COUNT] = {
    [GRUB] = "/etc/default/grub.d/zz-perfexp.cfg",  [MODPROBE] = "/etc/modprobe.d/zz-perfexp.conf",
    [MODULES] = "/etc/modules-load.d/perfexp.conf", [SYSCTL] = "/etc/sysctl.d/zz-perfexp.conf",
    [NFTABLES] = (SETTINGS_FOLDER "/tables.nft"),
};

#define SCRIPT_PATH SETTINGS_FOLDER "/settings.sh"        /* as in the unit */
#define GRUBBY_RECORD SETTINGS_FOLDER "/grubby-arguments" /* their names, for the next export to take away */

/* The initramfs has a copy of modprobe.d, and loads some modules itself. */
static const char UPDATE_INITRAMFS[] = "if command -v update-initramfs >/dev/null; then\n"
                                       "    update-initramfs -u\n"
                                       "elif command -v dracut >/dev/null; then\n"
                                       "    dracut -f\n"
                                       "fi\n";

struct writer {
    struct config_export *export;
    const char *prefix;
    struct buffer texts[PLACE_COUNT];
    struct boot_script script;
    struct buffer argument_names, argument_words;
};

static const char *in_folder(const struct writer *self, const char *path)
{
    return arena_printf(self->export->arena, "%s%s", self->prefix, path);
}

/* Returns the text of that file, ready for the setting's own lines. */
static struct buffer *claim(struct writer *self, enum place_index place, struct cell_setting *setting)
{
    struct buffer *text = &self->texts[place];
    if (!text->length) {
        export_heading(self->export, text);
        if (place == GRUB)
            buffer_printf(text, "\n%s",
                          strchr(embedded_text(production_files, "experiments/production/grub.sh"), '\n') + 1);
    }
    export_claim(setting, in_folder(self, paths[place]), text);
    return text;
}

/* grub-mkconfig copies the words into grub.cfg, which is a script too. */
static const char *for_grub(struct arena *arena, const char *words)
{
    struct buffer escaped = {0};
    for (; *words; words++) {
        if (strchr("$;&|<>{}#", *words))
            buffer_add_char(&escaped, '\\');
        buffer_add_char(&escaped, *words);
    }
    return buffer_finish(&escaped, arena);
}

static void add_argument(struct writer *self, struct cell_setting *setting, const struct tuning_declaration *argument)
{
    struct arena *arena = self->export->arena;
    const char *words = for_grub(arena, argument->value);
    buffer_printf(claim(self, GRUB, setting), "perfexp_argument %s %s\n", argument->key, shell_quote(arena, words));
    buffer_printf(&self->argument_names, " %s", argument->key);
    if (*words)
        buffer_printf(&self->argument_words, " %s", words);
}

/* blacklist alone would still let it be loaded by name, or for another module. */
static void add_module(struct writer *self, struct cell_setting *setting, const struct tuning_declaration *module)
{
    if (text_equal(module->value, "absent")) {
        buffer_printf(claim(self, MODPROBE, setting), "blacklist %s\ninstall %s /bin/false\n", module->key,
                      module->key);
        return;
    }
    buffer_printf(claim(self, MODULES, setting), "%s\n", module->key);
    boot_script_add_line(&self->script, setting, arena_printf(self->export->arena, "modprobe %s", module->key));
}

static void add_parameter(struct writer *self, struct cell_setting *setting, const struct tuning_declaration *parameter)
{
    const char *value = strchr(parameter->value, '=') + 1, *quote = strpbrk(value, " \t") ? "\"" : "";
    if (strpbrk(value, "\"\\"))
        setting->left_out = "modprobe.d cannot hold a quote or a backslash";
    else
        buffer_printf(claim(self, MODPROBE, setting), "options %s %.*s%s%s%s\n", parameter->key,
                      (int)(value - parameter->value), parameter->value, quote, value, quote);
}

/* The script reads sysctl.d's file again in its turn, since a module may bring a knob, and a service may rewrite it. */
static void add_tuning(struct writer *self, struct cell_setting *setting)
{
    struct arena *arena = self->export->arena;
    const struct tuning_declaration *declared;
    if ((declared = export_declared(setting, TUNING_KERNEL_ARGUMENT))) {
        add_argument(self, setting, declared);
    } else if ((declared = export_declared(setting, TUNING_MODULE))) {
        add_module(self, setting, declared);
    } else if ((declared = export_declared(setting, TUNING_MODULE_PARAMETER))) {
        add_parameter(self, setting, declared);
    } else if ((declared = export_declared(setting, TUNING_SYSCTL))) {
        if (!self->texts[SYSCTL].length)
            boot_script_add_line(&self->script, setting, arena_printf(arena, "sysctl -q -p %s", paths[SYSCTL]));
        buffer_printf(claim(self, SYSCTL, setting), "%s = %s\n", declared->key, declared->value);
    } else if ((declared = export_declared(setting, TUNING_NFTABLES))) {
        if (!self->texts[NFTABLES].length)
            boot_script_add_line(&self->script, setting, arena_printf(arena, "nft -f %s", paths[NFTABLES]));
        buffer_printf(claim(self, NFTABLES, setting), "%s\n", declared->value);
    } else {
        boot_script_add(&self->script, setting, in_folder(self, SCRIPT_PATH));
    }
}

/* Red Hat's family reads no drop-in, and keeps the arguments in each kernel's entry. */
static const char *update_grub(struct writer *self)
{
    struct arena *arena = self->export->arena;
    const char *names = buffer_finish(&self->argument_names, arena),
               *words = buffer_finish(&self->argument_words, arena);
    struct buffer script = {0};
    buffer_add_text(&script, "if ! command -v grubby >/dev/null; then\n    update-grub\nelse\n"
                             "    [ ! -s " GRUBBY_RECORD
                             " ] || grubby --update-kernel=ALL --remove-args=\"$(cat " GRUBBY_RECORD ")\"\n");
    buffer_printf(&script, "    printf %%s %s >" GRUBBY_RECORD "\n", shell_quote(arena, *names ? names + 1 : ""));
    if (*names)
        buffer_printf(&script, "    grubby --update-kernel=ALL --remove-args=%s\n", shell_quote(arena, names + 1));
    if (*words)
        buffer_printf(&script, "    grubby --update-kernel=ALL --args=%s\n", shell_quote(arena, words + 1));
    buffer_add_text(&script, "fi\n");
    return buffer_finish(&script, arena);
}

static void add_unit(struct writer *self)
{
    struct buffer text = {0};
    boot_script_finish(&self->script, self->export, "", &text);
    folder_add(&self->export->folder, in_folder(self, SCRIPT_PATH), 0755, &text);
    export_heading(self->export, &text);
    buffer_printf(&text, "\n%s", embedded_text(production_files, "experiments/production/unit.conf"));
    folder_add(&self->export->folder, in_folder(self, "/etc/systemd/system/" HOST_FILES_UNIT), 0644, &text);
}

struct optional_files host_files_add(struct config_export *export, const char *prefix)
{
    struct writer self = {export, .prefix = prefix};
    for (size_t i = 0; i < export->settings.count; i++)
        if (export->settings.items[i].tuning)
            add_tuning(&self, &export->settings.items[i]);
    struct optional_files optional = {ARENA_NEW(export->arena, struct optional_file, PLACE_COUNT), PLACE_COUNT};
    for (size_t i = 0; i < PLACE_COUNT; i++) {
        optional.items[i] = (struct optional_file){paths[i], .present = self.texts[i].length > 0};
        if (optional.items[i].present)
            folder_add(&export->folder, in_folder(&self, paths[i]), 0644, &self.texts[i]);
    }
    optional.items[GRUB].update = update_grub(&self);
    optional.items[MODPROBE].update = UPDATE_INITRAMFS;
    add_unit(&self);
    host_files_add_roles(export, prefix);
    return optional;
}

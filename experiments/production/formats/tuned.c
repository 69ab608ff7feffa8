/* A TuneD profile. Its sections take their turns in a run's order, and a script stands for what no plug-in says in the
 * same way as perfexp. */
#include <string.h>

#include "base/text.h"
#include "experiments/production/boot_script.h"

#define PROFILE "tuned.conf"

/* TuneD also calls a script to stop and to verify. */
static const char ONLY_AT_START[] = "[ \"${1-}\" = start ] || exit 0\n";

struct profile {
    struct config_export *export;
    struct buffer text;
    const char *plugin; /* of the open section */
    size_t sections, arguments;
    struct boot_script script;
    const char *script_name;
};

static void end_section(struct profile *self)
{
    if (!text_equal(self->plugin, "script"))
        return;
    struct buffer text = {0};
    boot_script_finish(&self->script, self->export, ONLY_AT_START, &text);
    folder_add(&self->export->folder, self->script_name, 0755, &text);
}

static void enter_section(struct profile *self, const char *plugin)
{
    if (text_equal(self->plugin, plugin))
        return;
    end_section(self);
    self->plugin = plugin;
    const char *again = arena_printf(self->export->arena, "_%zu", ++self->sections);
    if (!strstr(self->text.data, arena_printf(self->export->arena, "\n[%s]\n", plugin)))
        again = "";
    buffer_printf(&self->text, "\n[%s%s]\ntype=%s\npriority=%zu\n", plugin, again, plugin, self->sections);
    if (!text_equal(plugin, "script"))
        return;
    self->script_name = arena_printf(self->export->arena, "script%s.sh", again);
    buffer_printf(&self->text, "script=${i:PROFILE_DIR}/%s\n", self->script_name);
}

/* TuneD gives meanings of its own to these: comments, variables, quotes, and "at least" or "at most". */
static bool is_plain(const char *text)
{
    return *text && !strpbrk(text, "#$\\\"'<>`;&|{}");
}

static bool fits(const struct cell_setting *setting, enum tuning_form form)
{
    const struct tuning_declaration *declared = export_declared(setting, form);
    /* Older releases read a sysctl's name only with dots. */
    return declared && is_plain(declared->key) && !strpbrk(declared->key, form == TUNING_SYSCTL ? "=/" : "=") &&
           is_plain(declared->value);
}

static void add_declarations(struct profile *self, const char *plugin, struct cell_setting *setting)
{
    enter_section(self, plugin);
    export_claim(setting, PROFILE, &self->text);
    for (size_t i = 0; i < setting->tuning->declaration_count; i++)
        buffer_printf(&self->text, "%s=%s\n", setting->tuning->declarations[i].key,
                      setting->tuning->declarations[i].value);
}

static void add_argument(struct profile *self, struct cell_setting *setting, const char *words)
{
    if (!is_plain(words)) {
        setting->left_out = *words
                                ? "TuneD would misread its punctuation; put it in the boot loader's configuration"
                                : "TuneD can only add kernel arguments; take it out of the boot loader's configuration";
        return;
    }
    enter_section(self, "bootloader");
    export_claim(setting, PROFILE, &self->text);
    buffer_printf(&self->text, "cmdline_perfexp_%zu=+%s\n", ++self->arguments, words);
}

static void add_tuning(struct profile *self, struct cell_setting *setting)
{
    const struct tuning_declaration *argument = export_declared(setting, TUNING_KERNEL_ARGUMENT);
    if (argument) {
        add_argument(self, setting, argument->value);
    } else if (fits(setting, TUNING_SYSCTL)) {
        add_declarations(self, "sysctl", setting);
    } else if (fits(setting, TUNING_SYSFS)) {
        add_declarations(self, "sysfs", setting);
    } else {
        enter_section(self, "script");
        boot_script_add(&self->script, setting, self->script_name);
    }
}

static void write_profile(struct config_export *export)
{
    struct profile self = {.export = export};
    export_heading(export, &self.text);
    buffer_add_text(&self.text, "\n[main]\nsummary=Settings that perfexp measured\n");
    for (size_t i = 0; i < export->settings.count; i++)
        if (export->settings.items[i].tuning)
            add_tuning(&self, &export->settings.items[i]);
    end_section(&self);
    folder_add(&export->folder, PROFILE, 0644, &self.text);
}

const struct config_format config_format_tuned = {
    .name = "tuned",
    .instructions =
        "This folder is a profile. Copy it to the host as /etc/tuned/profiles/perfexp, or before TuneD 2.23 as\n"
        "/etc/tuned/perfexp, and run there:\n\n"
        "    sudo tuned-adm profile perfexp\n"
        "    sudo reboot\n\n"
        "It takes the place of the active profile. TuneD lets the host's own /etc/sysctl.d override it, and neither\n"
        "verifies nor undoes what its scripts set. The interface that those tune is the default route's, "
        "unless\n" BOOT_SCRIPT_DEFAULTS " says DEV=NAME.\n",
    .write = write_profile,
};

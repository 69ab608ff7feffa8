#include "experiments/production/boot_script.h"

#include <string.h>

#include "base/text.h"

static const char FIND_INTERFACE[] =
    "\n# The interface is that of the default route, unless " BOOT_SCRIPT_DEFAULTS " says DEV=NAME.\n"
    "[ ! -f " BOOT_SCRIPT_DEFAULTS " ] || . " BOOT_SCRIPT_DEFAULTS "\n"
    "waits=0\n"
    "while [ -z \"${DEV-}$(ip route show default)\" ] && [ $((waits += 1)) -le 60 ]; do sleep 1; done\n";

/* Each kind has a subshell, so that one which fails does not keep the others from being set. `set -e` would not hold
 * in one that is part of a list. */
static void end_kind(struct boot_script *script)
{
    if (script->kind)
        buffer_printf(&script->body, ")\n[ $? = 0 ] || failed=\"$failed %s\"\n", script->kind);
}

static void enter_kind(struct boot_script *script, const struct tuning_item *tuning)
{
    if (text_equal(script->kind, tuning->kind))
        return;
    end_kind(script);
    script->kind = tuning->kind;
    script->finds_interface |= strstr(tuning->preamble, "${DEV") != NULL;
    buffer_printf(&script->body, "\n# ---- %s ----\n(\nset -e\n%s", tuning->kind, tuning->preamble);
}

void boot_script_add(struct boot_script *script, struct cell_setting *setting, const char *path)
{
    enter_kind(script, setting->tuning);
    export_claim(setting, path, &script->body);
    struct arena arena = {0};
    if (!*setting->tuning->commands)
        export_comment(&script->body, arena_printf(&arena, "%s is set by the next command.", setting->name));
    arena_release(&arena);
    buffer_add_text(&script->body, setting->tuning->commands);
}

void boot_script_add_line(struct boot_script *script, const struct cell_setting *setting, const char *line)
{
    enter_kind(script, setting->tuning);
    buffer_printf(&script->body, "%s\n", line);
}

void boot_script_finish(struct boot_script *script, const struct config_export *self, const char *opening,
                        struct buffer *out)
{
    end_kind(script);
    buffer_add_text(out, "#!/bin/sh\n");
    export_heading(self, out);
    buffer_printf(out, "%sexport PATH=\"$PATH:/usr/sbin:/sbin\"\nfailed=\n%s%s\n", opening,
                  script->finds_interface ? FIND_INTERFACE : "", buffer_text(&script->body));
    buffer_add_text(out, "[ -z \"$failed\" ] || { echo \"perfexp: could not set:$failed\" >&2 && exit 1; }\n");
    buffer_release(&script->body);
    *script = (struct boot_script){0};
}

#include "experiments/production/export.h"

#include <assert.h>
#include <string.h>

#include "base/text.h"
#include "experiments/production/gains.h"
#include "experiments/production/readme.h"
#include "experiments/production/wrapping.h"
#include "remote/tunings/tuning.h"

#define DECLARE(name) extern const struct config_format config_format_##name;
#define ADDRESS(name) &config_format_##name,
CONFIG_FORMATS(DECLARE)
static const struct config_format *const formats[] = {CONFIG_FORMATS(ADDRESS) NULL};

void export_comment(struct buffer *out, const char *text)
{
    wrapping_add(out, "# ", text);
}

void export_heading(const struct config_export *self, struct buffer *out)
{
    const struct export_request *request = self->request;
    export_comment(
        out,
        arena_printf(
            self->arena,
            "Written by perfexp from %s, cell %s. A gain is that of a whole change, which may have several settings.",
            request->writeup->analyses->data->title, request->cell_name));
}

void export_claim(struct cell_setting *setting, const char *path, struct buffer *out)
{
    setting->written_to = path;
    buffer_add_char(out, '\n');
    for (size_t i = 0; i < setting->remarks.count; i++)
        export_comment(out, setting->remarks.items[i]);
}

const struct tuning_declaration *export_declared(const struct cell_setting *setting, enum tuning_form form)
{
    const struct tuning_item *tuning = setting->tuning;
    return tuning && tuning->declaration_count && tuning->declarations->form == form ? tuning->declarations : NULL;
}

const char *export_why_left_out(const struct config_export *self, const struct cell_setting *setting)
{
    if (setting->left_out)
        return setting->left_out;
    if (setting->sort == SETTING_DROPPED)
        return "only the baseline sets it, so make sure that the host does not";
    if (setting->sort == SETTING_OTHER)
        return "it belongs to how you build or start the program";
    return arena_printf(self->arena, "%s has no place for it; --config files has", self->request->format);
}

static void add_warnings(struct arena *arena, struct cell_setting *setting)
{
    const struct tuning_item *tuning = setting->tuning;
    if (tuning->insecure)
        words_add(arena, &setting->remarks, "WARNING: this lowers the host's security.");
    if (tuning->rule_set)
        words_add(arena, &setting->remarks,
                  "WARNING: this takes away any rules that the host has in this table, which may lower its security.");
    if (tuning->caveat)
        words_add(arena, &setting->remarks, "%s", tuning->caveat);
}

static void add_remarks(struct config_export *self)
{
    const struct export_request *request = self->request;
    struct cell_setting *first = self->settings.items, *end = first + self->settings.count;
    for (size_t f = 0; f < request->matrix->factor_count; f++) {
        if (request->cell.levels[f] == 0)
            continue;
        const char *gain = gains_of_change(request->writeup, request->matrix, &request->cell, f);
        bool here = false;
        for (struct cell_setting *setting = first; setting < end; setting++) {
            if (!(setting->factors & FACTOR_BIT(f)))
                continue;
            words_add(self->arena, &setting->remarks, "%s", gain);
            here = true;
        }
        if (!here)
            words_add(self->arena, &self->notes, "%s It sets nothing on this host.", gain);
    }
    for (struct cell_setting *setting = first; setting < end; setting++) {
        if (!setting->factors)
            words_add(self->arena, &setting->remarks, "As in the baseline of %s, so it has no measured gain.",
                      request->writeup->analyses->data->title);
        if (setting->tuning)
            add_warnings(self->arena, setting);
        if (setting->drops_rules)
            words_add(self->arena, &setting->remarks, "WARNING: a host without this table may be less secure.");
    }
}

/* Those with tunings, or with anything that the cell changes. */
static void note_other_hosts(struct config_export *self)
{
    const struct export_request *request = self->request;
    const struct roles *roles = &self->settings.all_roles;
    struct names hosts = {.arena = self->arena};
    names_add(&hosts, self->settings.roles->role->host);
    for (const struct role *role = roles->items; role < roles->items + roles->count; role++) {
        if (names_find(&hosts, role->host) != NAMES_NONE)
            continue;
        names_add(&hosts, role->host);
        struct cell_settings other = cell_settings_traced(request->matrix, &request->cell, role->name, self->arena);
        struct word_list names = {0};
        for (const struct cell_setting *each = other.items; each < other.items + other.count; each++)
            if (each->tuning || (each->factors && !cell_settings_find(&self->settings, each->name)))
                words_add(self->arena, &names, "%s", each->name);
        if (names.count)
            words_add(self->arena, &self->notes, "The cell also sets %s on another host: export it with --host %s.",
                      words_join(self->arena, names, 4), role->name);
    }
}

void export_make(const struct export_request *request, struct config_export *self)
{
    struct arena *arena = request->writeup->arena;
    *self = (struct config_export){
        .arena = arena,
        .request = request,
        .settings = cell_settings_traced(request->matrix, &request->cell, request->role, arena),
        .programs.arena = arena,
        .overview = gains_of_cell(request->writeup, request->matrix, &request->cell),
        .folder.arena = arena,
    };
    tuning_programs(self->settings.tune, &self->programs);
    add_remarks(self);
    note_other_hosts(self);
    const struct config_format *const *format = formats;
    while (*format && !text_equal((*format)->name, request->format))
        format++;
    assert(*format);
    (*format)->write(self);
    readme_add(self, *format);
}

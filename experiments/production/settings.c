#include "experiments/production/settings.h"

#include <string.h>

#include "base/choices.h"
#include "base/text.h"
#include "experiments/bed/files.h"
#include "experiments/builds/spec.h"
#include "experiments/roles/host_tunings.h"
#include "experiments/trial/variables.h"

struct gathering {
    struct arena *arena;
    struct cell_settings *all;
    const struct node *resolved;
    const struct host_role *own;
    const char *prefix; /* of the role's sections: "services.db.", or "" */
};

static const char *text_of(struct arena *arena, const struct node *node)
{
    if (node->type == NODE_SCALAR)
        return node->text;
    struct buffer text = {0};
    node_write(&text, node, true);
    return buffer_finish(&text, arena);
}

static void add(struct gathering *self, const char *section, const char *key, struct cell_setting setting)
{
    setting.name = arena_printf(self->arena, "%s%s%s", self->prefix, section, key);
    setting.role = self->own->role;
    setting.asked = setting.asked ? setting.asked : setting.value;
    *ARENA_PUSH(self->arena, self->all->items, self->all->count) = setting;
}

static void add_others(struct gathering *self, const char *section, const struct node *map, const char *const *but)
{
    for (size_t i = 0; i < node_count(map); i++) {
        const struct node *item = map->items[i];
        if (choices_have(but, item->key))
            continue;
        if (text_equal(item->key, "options"))
            add_others(self, arena_printf(self->arena, "%soptions.", section), item, CHOICES(NULL));
        else
            add(self, section, item->key, (struct cell_setting){SETTING_OTHER, .value = text_of(self->arena, item)});
    }
}

static bool is_in_env(const struct node *resolved, const struct role *role, const char *name)
{
    return node_get(node_get(resolved, "env"), name) || node_get(role->env, name);
}

static bool mentions(struct arena *arena, const struct node *node, const char *word)
{
    return node && strstr(text_of(arena, node), word);
}

/* A level's name is a setting only where the role looks at it. */
static void add_variables(struct gathering *self)
{
    const struct role *role = self->own->role;
    for (size_t i = 0; i < self->own->variables.count; i++) {
        const struct variable *each = &self->own->variables.items[i];
        bool used = text_starts(each->name, "FACTOR_") && (mentions(self->arena, role->program, each->name) ||
                                                           mentions(self->arena, role->files, each->name));
        if (used || is_in_env(self->resolved, role, each->name))
            add(self, "env.", each->name,
                (struct cell_setting){SETTING_VARIABLE, .value = each->value, .variable = each->name});
    }
}

static void add_file(struct gathering *self, const struct node *file)
{
    const struct node *names = node_get(file, "expand"), *path = files_local_path(file);
    struct buffer asked = {0};
    node_write(&asked, file, true);
    for (size_t i = 0; i < node_count(names); i++) {
        const char *value = variables_get(&self->own->variables, names->items[i]->text);
        buffer_add_quoted(&asked, value ? value : "");
    }
    add(self, "files.", file->key,
        (struct cell_setting){SETTING_FILE, .value = path ? basename(path->text) : "the matrix's text",
                              .asked = buffer_finish(&asked, self->arena), .file = file});
}

static void add_build(struct gathering *self)
{
    struct build_spec spec = build_spec_of(self->arena, self->own->role);
    if (!spec.wanted || !spec.section)
        return;
    const char *const flags[][3] = {
        {"cc", "CC", spec.cc}, {"cflags", "CFLAGS", spec.cflags}, {"ldflags", "LDFLAGS", spec.ldflags}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (node_get(spec.section, flags[i][0]))
            add(self, "build.", flags[i][0],
                (struct cell_setting){SETTING_BUILD_VARIABLE, .value = flags[i][2], .variable = flags[i][1]});
    for (size_t i = 0; i < node_count(spec.env); i++) {
        const struct node *item = spec.env->items[i];
        add(self, "build.env.", item->key,
            (struct cell_setting){SETTING_BUILD_VARIABLE, .value = item->text, .variable = item->key});
    }
    add_others(self, "build.", spec.section, CHOICES("cc", "cflags", "ldflags", "env", "check"));
}

/* `ready`, `verify` and a build's `check` only prove things. */
static void add_role(struct gathering *self)
{
    const struct role *role = self->own->role;
    bool named = role_is_named_service(role);
    self->prefix = named ? arena_printf(self->arena, "%s.", role->key) : "";
    add_variables(self);
    for (size_t i = 0; i < node_count(role->files); i++)
        add_file(self, role->files->items[i]);
    add_build(self);
    add_others(self, named ? "" : arena_printf(self->arena, "%s.", role->key), role->program,
               CHOICES("build", "tune", "files", "env", "setup", "host", "ready", "verify"));
    add_others(self, "setup.", role->setup, CHOICES(NULL));
    if (!named && !role->client)
        add_others(self, "hooks.", node_get(self->resolved, "hooks"), CHOICES(NULL));
    const char *key_type = node_text(self->resolved, "certificate", NULL);
    if (key_type && role->gets_certificate && !role->client)
        add(self, "certificate", "",
            (struct cell_setting){SETTING_OTHER, .value = key_type,
                                  .left_out = "the run made its own; give yours a key of this type"});
}

static bool is_secret(const struct matrix *matrix, const char *name)
{
    for (size_t i = 0; i < matrix->secret_count; i++)
        if (text_equal(matrix->secrets[i], name))
            return true;
    return false;
}

static struct variables lasting_variables(const struct matrix *matrix, const struct cell *cell,
                                          const struct gathering *self, const struct role *role)
{
    struct variables all = variables_of_role(matrix, cell, self->resolved, &self->all->all_roles, role, self->arena),
                     kept = {0};
    for (const struct variable *each = all.items; each < all.items + all.count; each++)
        if (!is_secret(matrix, each->name) && (*each->value || is_in_env(self->resolved, role, each->name)))
            variables_set(self->arena, &kept, each->name, each->value);
    variables_set(self->arena, &kept, "FILES_DIR", arena_printf(self->arena, SETTINGS_FOLDER "/%s/files", role->name));
    return kept;
}

struct cell_settings cell_settings_of(const struct matrix *matrix, const struct cell *cell, const char *name,
                                      struct arena *arena)
{
    const struct node *resolved = matrix_resolve(matrix, cell, arena);
    struct cell_settings all = {.all_roles = roles_of(resolved, 1, arena)};
    struct gathering self = {arena, &all, .resolved = resolved};
    const struct role *asked = roles_find(&all.all_roles, name);
    for (size_t i = 0; asked && i < all.all_roles.count; i++) {
        const struct role *role = &all.all_roles.items[i];
        if (!text_equal(role->host, asked->host))
            continue;
        all.tune = host_tunings_join(all.tune, role->tune, arena);
        struct host_role own = {role, lasting_variables(matrix, cell, &self, role)};
        *ARENA_PUSH(arena, all.roles, all.role_count) = own;
    }
    struct tuning_items tunings = tuning_items(arena, all.tune);
    for (const struct tuning_item *item = tunings.items; item < tunings.items + tunings.count; item++)
        *ARENA_PUSH(arena, all.items, all.count) =
            (struct cell_setting){SETTING_TUNING, item->name, item->wanted, item->asked, .tuning = item};
    for (self.own = all.roles; self.own < all.roles + all.role_count; self.own++)
        add_role(&self);
    return all;
}

bool cell_setting_may_lower_security(const struct cell_setting *setting)
{
    return setting->drops_rules || (setting->tuning && (setting->tuning->insecure || setting->tuning->rule_set));
}

const struct cell_setting *cell_settings_find(const struct cell_settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->count; i++)
        if (text_equal(settings->items[i].name, name))
            return &settings->items[i];
    return NULL;
}

static const char *asked_in(const struct cell_settings *settings, const char *name)
{
    const struct cell_setting *setting = cell_settings_find(settings, name);
    return setting ? setting->asked : NULL;
}

/* A factor brings a setting about if the cell would have another without it. Where several ask for the same, none is
 * needed, so it is those that would bring it about alone. */
struct cell_settings cell_settings_traced(const struct matrix *matrix, const struct cell *cell, const char *name,
                                          struct arena *arena)
{
    struct cell_settings settings = cell_settings_of(matrix, cell, name, arena);
    struct cell_settings baseline = cell_settings_of(matrix, &(struct cell){{0}}, name, arena);
    for (const struct cell_setting *each = baseline.items; each < baseline.items + baseline.count; each++)
        if (!cell_settings_find(&settings, each->name))
            *ARENA_PUSH(arena, settings.items, settings.count) =
                (struct cell_setting){SETTING_DROPPED, each->name, .value = each->value,
                                      .drops_rules = each->tuning && each->tuning->rule_set};
    uint64_t *sufficient = ARENA_NEW(arena, uint64_t, settings.count);
    for (size_t f = 0; f < matrix->factor_count; f++) {
        if (cell->levels[f] == 0)
            continue;
        struct arena scratch = {0};
        struct cell others = *cell, only = {{0}};
        others.levels[f] = 0;
        only.levels[f] = cell->levels[f];
        struct cell_settings without = cell_settings_of(matrix, &others, name, &scratch);
        struct cell_settings alone = cell_settings_of(matrix, &only, name, &scratch);
        for (size_t i = 0; i < settings.count; i++) {
            struct cell_setting *each = &settings.items[i];
            if (!text_equal(each->asked, asked_in(&without, each->name)))
                each->factors |= FACTOR_BIT(f);
            if (!text_equal(asked_in(&alone, each->name), asked_in(&baseline, each->name)))
                sufficient[i] |= FACTOR_BIT(f);
        }
        arena_release(&scratch);
    }
    for (size_t i = 0; i < settings.count; i++)
        if (!settings.items[i].factors)
            settings.items[i].factors = sufficient[i];
    return settings;
}

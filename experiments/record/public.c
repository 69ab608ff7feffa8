#include "experiments/record/public.h"

#include <ctype.h>
#include <string.h>

#include "base/cell_name.h"
#include "base/choices.h"
#include "base/names.h"
#include "base/text.h"

struct private_name {
    const char *name;
    enum private_kind kind;
};

static const struct private_name private_facts[] = {
    {"hostname", PRIVATE_HOST}, {"first_hosts", PRIVATE_HOST}, {"address", PRIVATE_ADDRESS},
    {"user", PRIVATE_USER},     {"boot_id", PRIVATE_ID},       {"kernel_args", PRIVATE_KERNEL_ARGS},
};
/* Of a matrix or a test bed. */
static const struct private_name private_keys[] = {
    {"ssh", PRIVATE_HOST},      {"address", PRIVATE_HOST},     {"sni", PRIVATE_HOST},  {"user", PRIVATE_USER},
    {"if_root", PRIVATE_USER},  {"profile", PRIVATE_USER},     {"subnet", PRIVATE_ID}, {"owner", PRIVATE_ID},
    {"identity", PRIVATE_PATH}, {"known_hosts", PRIVATE_PATH},
};

struct public_reader {
    struct record original;
    struct names cells, public_cells; /* by the same numbers; only those whose names differ */
};

/* ---- Finding what is private ---- */

/* The names of roles and of stock accounts are also ordinary words of a matrix or a command, and point to nobody. */
static bool is_common(const struct record *record, const char *word)
{
    for (size_t i = 0; i < record->fact_count; i++)
        if (text_equal(record->facts[i].host, word))
            return true;
    return choices_have(CHOICES("server", "client", "localhost", "lab", "root", "nobody", "daemon", "www-data",
                                "postgres", "mysql", "redis", "nginx", "default", "self", "amazon", "db", "perfexp"),
                        word);
}

static void add_word(const struct record *record, struct arena *arena, enum private_kind kind, const char *word)
{
    const char *sign = kind == PRIVATE_HOST ? strrchr(word, '@') : NULL;
    if (sign) {
        add_word(record, arena, PRIVATE_USER, arena_copy(arena, word, (size_t)(sign - word)));
        word = sign + 1;
    }
    if (is_common(record, word)) {
        if (kind == PRIVATE_HOST && !text_equal(word, "localhost"))
            redactor_add_ordinary_host(record->redactor, word);
        return;
    }
    if (kind == PRIVATE_HOST && !word[strspn(word, "0123456789.")])
        kind = PRIVATE_ADDRESS;
    redactor_add(record->redactor, kind, word);
    if (kind == PRIVATE_HOST && strchr(word, '.') && !text_starts(word, "www."))
        add_word(record, arena, kind, arena_copy(arena, word, strcspn(word, ".")));
}

/* As YAML and --set write them, so that comments and flags count too. */
static void add_values_of_keys(const struct record *record, struct arena *arena, const char *text)
{
    for (size_t i = 0; text && i < COUNT_OF(private_keys); i++) {
        for (const char *at = text; (at = strstr(at, private_keys[i].name)); at++) {
            const char *value = at + strlen(private_keys[i].name);
            value += *value == '"';
            if ((at > text && isalnum((unsigned char)at[-1])) || (*value != ':' && *value != '='))
                continue;
            value += 1 + strspn(value + 1, " \"'");
            size_t length = strcspn(value, " \t\r\n\"',}]");
            if (length && !strchr("${[!*&|>/", *value))
                add_word(record, arena, private_keys[i].kind, arena_copy(arena, value, length));
        }
    }
}

static const struct private_name *private_fact(const struct store_fact *fact)
{
    for (size_t i = 0; i < COUNT_OF(private_facts); i++)
        if (text_equal(private_facts[i].name, fact->name))
            return &private_facts[i];
    return NULL;
}

static void find_private(const struct record *record, struct arena *arena)
{
    for (const struct store_fact *fact = record->facts; fact < record->facts + record->fact_count; fact++) {
        const struct private_name *row = private_fact(fact);
        const char *separators = row && row->kind == PRIVATE_HOST ? ", " : "";
        for (char **word = text_split(arena, row ? fact->value : "", separators, NULL); row && *word; word++)
            add_word(record, arena, row->kind, *word);
    }
    add_values_of_keys(record, arena, record->matrix_text);
    add_values_of_keys(record, arena, record->command);
    redactor_add_file(record->redactor, record->path);
    redactor_add_file(record->redactor, record->matrix_path);
}

/* ---- The trials ---- */

struct public_walk {
    const struct record *record;
    const struct record_query *query;
    record_visitor *visit;
    void *context;
};

static const char *public_cell(const struct record *record, const struct record_trial *trial)
{
    struct public_reader *reader = record->reader;
    bool differs = false;
    for (size_t f = 0; f < record->factor_count; f++)
        differs |= record->factors[f].name != reader->original.factors[f].name ||
                   record->factors[f].levels[trial->levels[f]] != reader->original.factors[f].levels[trial->levels[f]];
    if (!differs)
        return trial->cell;
    struct buffer name = {0};
    for (size_t f = 0; f < record->factor_count; f++)
        cell_name_add(&name, record->factors[f].name, record->factors[f].levels[trial->levels[f]]);
    names_add(&reader->cells, trial->cell);
    size_t number = names_add(&reader->public_cells, buffer_text(&name));
    buffer_release(&name);
    return reader->public_cells.texts[number];
}

static bool visit_public(void *context, const struct record_trial *original, struct error *err)
{
    const struct public_walk *walk = context;
    struct redactor *redactor = walk->record->redactor;
    struct arena arena = {0};
    struct record_trial trial = *original;
    struct store_evidence *evidence = NULL;
    trial.evidence_count = 0;
    for (const struct store_evidence *seen = original->evidence; trial.evidence_count < original->evidence_count;
         seen++)
        *ARENA_PUSH(&arena, evidence, trial.evidence_count) = (struct store_evidence){seen->host,
                                                                                      seen->phase,
                                                                                      redact(redactor, seen->setting),
                                                                                      redact(redactor, seen->wanted),
                                                                                      redact(redactor, seen->observed),
                                                                                      seen->status};
    trial.evidence = evidence;
    trial.cell = public_cell(walk->record, original);
    trial.cause = redact(redactor, trial.cause);
    trial.testbed = redact(redactor, trial.testbed);
    if (trial.artefact && text_equal(walk->query->artefact, ARTEFACT_STACKS))
        trial.artefact = redact_words(redactor, trial.artefact, &arena);
    bool ok = walk->visit(walk->context, &trial, err);
    arena_release(&arena);
    return ok;
}

static bool each_public_trial(const struct record *record, const struct record_query *query, record_visitor *visit,
                              void *context, struct error *err)
{
    const struct public_reader *reader = record->reader;
    struct record_query own = *query;
    size_t number = query->cell ? names_find(&reader->public_cells, query->cell) : NAMES_NONE;
    if (number != NAMES_NONE)
        own.cell = reader->cells.texts[number];
    struct public_walk walk = {record, query, visit, context};
    return reader->original.each_trial(&reader->original, &own, visit_public, &walk, err);
}

/* ---- The rest ---- */

/* Takes the addresses of texts. */
#define HIDE(record, ...) hide((record)->redactor, (const char **const[]){__VA_ARGS__, NULL})

static void hide(struct redactor *redactor, const char **const *texts)
{
    for (; *texts; texts++)
        **texts = redact(redactor, **texts);
}

static const char **hidden_list(struct redactor *redactor, const char *const *texts, size_t count, struct arena *arena)
{
    const char **list = ARENA_NEW(arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        list[i] = redact(redactor, texts[i]);
    return list;
}

/* The reader goes on with the original factors. */
static void hide_in_factors(struct record *record, struct arena *arena)
{
    const struct factor *originals = record->factors;
    record->factors = ARENA_NEW(arena, struct factor, record->factor_count);
    for (size_t f = 0; f < record->factor_count; f++) {
        struct factor *factor = &record->factors[f];
        *factor = originals[f];
        factor->levels = hidden_list(record->redactor, factor->levels, factor->level_count, arena);
        HIDE(record, &factor->name, &factor->about);
    }
}

static void hide_in_rows(struct record *record)
{
    size_t kept = 0;
    for (size_t i = 0; i < record->fact_count; i++) {
        HIDE(record, &record->facts[i].testbed, &record->facts[i].value);
        if (!private_fact(&record->facts[i]))
            record->facts[kept++] = record->facts[i];
    }
    record->fact_count = kept;
    for (struct store_build *row = record->builds; row < record->builds + record->build_count; row++)
        HIDE(record, &row->testbed, &row->cell, &row->compiler, &row->flags, &row->cause, &row->log);
    for (struct store_source *row = record->sources; row < record->sources + record->source_count; row++)
        HIDE(record, &row->name, &row->ref, &row->id, &row->subject);
    for (size_t i = 0; i < record->note_count; i++)
        HIDE(record, &record->notes[i].text);
    for (size_t i = 0; i < record->failure_count; i++)
        HIDE(record, &record->failures[i].cell, &record->failures[i].cause);
    for (size_t i = 0; i < record->flag_count; i++)
        HIDE(record, &record->flags[i].flag.detail);
}

void record_make_public(struct record *record, struct arena *arena)
{
    struct public_reader *reader = ARENA_NEW(arena, struct public_reader, 1);
    *reader = (struct public_reader){*record, .cells = {.arena = arena}, .public_cells = {.arena = arena}};
    record->redactor = redactor_new(arena);
    record->reader = reader;
    record->each_trial = each_public_trial;
    find_private(record, arena);
    HIDE(record, &record->source, &record->path, &record->name, &record->label, &record->about, &record->command,
         &record->matrix_path, &record->matrix_text);
    record->sets = hidden_list(record->redactor, record->sets, record->set_count, arena);
    record->withouts = hidden_list(record->redactor, record->withouts, record->without_count, arena);
    hide_in_factors(record, arena);
    hide_in_rows(record);
}

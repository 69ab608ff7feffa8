/* A matrix: a base configuration, and factors whose levels patch it. It is read once, checked, and never changed. */
#ifndef EXPERIMENTS_MATRIX_MATRIX_H
#define EXPERIMENTS_MATRIX_MATRIX_H

#include "base/factor.h"
#include "base/schema.h"

enum {
    MATRIX_MAX_FACTORS = 64, /* so a set of factors is a uint64_t, with the first factor as bit 0 */
    MATRIX_MAX_LEVELS = UINT16_MAX,
    MATRIX_MAX_CELLS = 1 << 20,
    MATRIX_AUTO_ROUNDS = 20, /* the most that `rounds: auto` runs */
};

#define FACTOR_BIT(index) ((uint64_t)1 << (index))

struct matrix_level {
    const char *name;
    struct place place;
    const struct node *patch; /* a mapping of sections */
};

struct matrix_factor {
    const char *name;
    struct place place;
    const char *about; /* or NULL */
    double cost;
    bool context;
    const char *unit;            /* of a range, or NULL; its levels' names end with it */
    struct matrix_level *levels; /* the first is the baseline */
    size_t level_count;
    size_t target;      /* the level that designs for two levels use; never the baseline */
    uint64_t overrides; /* the factors of the same array whose settings give way to this one's */
};

/* One level of each of a matrix's `factors`, by index. The rest is zero, so `struct cell c = {0}` is the baseline. */
struct cell {
    uint16_t levels[MATRIX_MAX_FACTORS];
};

/* A cell for which every term holds is not run. An entry of `exclude` has no negated term. `f: {requires: {g: x}}`
 * is the two negated terms (f, baseline) and (g, x). */
struct matrix_exclusion {
    struct factor_term *terms;
    size_t count;
    struct place place;
};

/* One of the two is 0, and both are where there is none. */
struct matrix_budget {
    size_t trials;
    double seconds;
};
bool matrix_parse_budget(const char *text, struct matrix_budget *budget);

struct matrix {
    const char *path; /* as given */
    const char *text; /* as typed */
    const char *name;
    const char *about; /* or NULL */

    /* What varies, once --without is applied: each has two levels or more. */
    struct matrix_factor *factors;
    size_t factor_count;
    struct matrix_exclusion *exclusions;
    size_t exclusion_count;

    const struct node *design; /* as typed, or the default; design/design.h reads it */
    size_t rounds;             /* MATRIX_AUTO_ROUNDS with auto_rounds */
    bool auto_rounds;
    struct matrix_budget budget;
    uint64_t seed;

    const char *limits;               /* as --limits takes them: "p99_us=2000,hits>=5", or "" */
    const char *metric;               /* a name, or a pattern such as *.rps */
    const char *better;               /* "higher", "lower", or NULL for each metric's own */
    const char *scale;                /* "log" or "linear" */
    double margin, alpha, max_errors; /* shares: 5% is 0.05 */

    const char **secrets; /* names of the controller's variables: see secrets.h */
    size_t secret_count;

    /* One for each --testbed, else the matrix's own. Each is a word such as `lab`, or a mapping, which may have come
     * from a file, with its paths made absolute. */
    const struct node **testbeds;
    size_t testbed_count;

    const char *const *sets; /* --set and --without, as given; --only is among the latter */
    const char *const *withouts;
    size_t set_count, without_count;
    const char **held; /* "FACTOR=LEVEL" for each factor that is left with one level, and so is not in `factors` */
    size_t held_count;

    const struct node *base;     /* the sections outside `factors` */
    const struct node *resolved; /* the whole file with aliases, --set and defaults applied: for the record */
    struct matrix_layers *layers;
};

/* What to read, and the rows that other modules bring. */
struct matrix_request {
    const char *path;
    const char *text;            /* stands for the file's content, if not NULL */
    const char *const *sets;     /* KEY=VALUE, where KEY is a dotted path and VALUE is YAML */
    const char *const *withouts; /* FACTOR or FACTOR=LEVEL */
    const char *only;            /* FACTOR,FACTOR: all others are held; or NULL */
    const char *const *testbeds; /* each stands for the value of `testbed` */
    size_t set_count, without_count, testbed_count;
    const struct schema *sections; /* every section but `env` and `deadlines` */
    const struct schema *testbed;  /* one row, for a word or a mapping; a file's content is checked by it too */
    const struct schema *design;   /* one row */
    bool stored; /* TEXT is from a past run, so its files may be gone: no path is checked, and no test bed is read */
};

/* Everything lives in problems->arena. With problems the result is fit only for finding more of them, and it is NULL
 * if not even its factors could be made out. */
struct matrix *matrix_read(const struct matrix_request *request, struct problems *problems);
/* A test bed on its own, as --testbed takes it: a word, a file's path or a mapping in braces. NULL if it has
 * problems. */
const struct node *matrix_read_testbed(const char *value, const struct schema *row, struct problems *problems);

/* The `check` of an `env` mapping. */
void matrix_check_env(const struct node *env, struct problems *problems);
/* The row of a whole file, from the request's rows. */
const struct schema *matrix_schema(const struct matrix_request *request, struct arena *arena);
/* The index of the factor or level with that name. If there is none, ERR says so and offers what there is. */
bool matrix_find_factor(const struct matrix *matrix, const char *name, size_t *index, struct error *err);
bool matrix_find_level(const struct matrix_factor *factor, const char *name, size_t *index, struct error *err);
/* The one level at which the factor NAME is held, or NULL if it is no such factor. */
const char *matrix_held_level(const struct matrix *matrix, const char *name);

/* The cell's settings: a mapping of sections with every patch applied, no tags, and local paths absolute.
 * `deadlines` always holds build, ready, hook and boot; its `load` is there only if it was set. `secrets` is the
 * matrix's list. The result shares nodes with the matrix. */
const struct node *matrix_resolve(const struct matrix *matrix, const struct cell *cell, struct arena *arena);
/* Checks what matrix_resolve gave against the rows, `required` included. True if it fits them. */
bool matrix_check_resolved(const struct matrix *matrix, const struct node *resolved, struct problems *problems);
/* Whether two levels of different factors set one thing differently while neither factor overrides the other.
 * If PROBLEMS is not NULL, it is told where. */
bool matrix_conflict(const struct matrix *matrix, struct factor_term a, struct factor_term b,
                     struct problems *problems);
/* Reports the same of CELL for the factors that are held, which no term can name. */
void matrix_check_held(const struct matrix *matrix, const struct cell *cell, struct problems *problems);
/* A mapping from FACTOR_<NAME> to the level, for every factor, those that --without holds too. */
const struct node *matrix_variables(const struct matrix *matrix, const struct cell *cell, struct arena *arena);
/* The first constraint that rules the cell out, or NULL. */
const struct matrix_exclusion *matrix_excludes(const struct matrix *matrix, const struct cell *cell);
bool matrix_exclusion_holds(const struct matrix_exclusion *exclusion, const struct cell *cell);
/* The factors with a level that patches SECTION. */
uint64_t matrix_factors_of(const struct matrix *matrix, const char *section);

/* The SHA-256, in hex, of what is measured: it reads every local file and folder that the matrix names.
 * PINS is what else the run depends on, or "": the commits and digests that refs resolved to, the kind of test bed. */
bool matrix_identity(const struct matrix *matrix, const char *pins, struct arena *arena, const char **identity,
                     struct error *err);

#endif

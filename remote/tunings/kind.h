/* A kind of tuning: one file under kinds/, with its shell beside it, and one row in TUNING_KINDS.
 *
 * A kind turns its part of `tune` into a recipe: settings, and the shell that applies and reads them. That shell saves
 * old values and journals their undo by itself, since what an earlier kind does changes what a later one finds. It
 * reports values as tuner.sh describes, and all judging is done here, in C. */
#ifndef REMOTE_TUNINGS_KIND_H
#define REMOTE_TUNINGS_KIND_H

#include "base/names.h"
#include "base/schema.h"
#include "remote/tunings/items.h"

struct setting {
    const struct node *node; /* where the matrix says it */
    const char *name;        /* below the kind; recipe_add puts the kind's name before it */
    const char *wanted;      /* as evidence shows it; by default the node's text */
    const char *asked;       /* set by recipe_add: equal for settings of one name that ask for the same */
    /* Optional: makes what the host prints into what evidence shows and `matches` gets. */
    const char *(*digest)(struct arena *arena, const char *text);
    /* By default values_match. */
    bool (*matches)(const char *wanted, const char *observed);
    /* Optional: whether a value that does not match is the kernel's rounding of the one wanted. */
    bool (*near)(const char *wanted, const char *observed);
    const char *cure;   /* optional: for a value that is wrong when read back */
    const char *caveat; /* optional: as in items.h */

    bool host_wide; /* reaches beyond a network namespace */
    bool insecure;  /* needs consent */
    bool cuts_ssh;  /* may, so a new login must confirm it */
    bool indirect;  /* a matching value is not the whole proof, so it does not excuse a failure */
    bool drifts;    /* the host may change it as soon as it is undone */

    size_t plain_at; /* set by recipe_add: where its part of the plain script starts */
    struct tuning_declaration *declarations;
    size_t declaration_count;
};

struct recipe {
    struct arena *arena;
    const struct tuning_kind *kind;
    struct problems *problems;
    const char *cpus;       /* the host's, or NULL with no host */
    struct names *programs; /* gets those that the settings need on the host; or NULL */

    const char *context; /* set by a kind: what else bears on the settings that follow, such as their interface */
    struct setting *settings;
    size_t count;
    struct buffer apply, read;
    struct buffer plain; /* for people: tuning_script */
};

struct tuning_kind {
    struct schema row;
    const char *scope, *needs, *risk; /* for `perfexp tunings` */
    const char *example;              /* YAML, as it stands below `tune` */
    const char *library;              /* its shell, if it has any */
    /* A kind is applied anew whenever an earlier one is. One that `stays` is so only after one that `resets_all`. */
    bool resets_all, stays;
    /* NODE has passed the row. Whatever else is wrong with it goes to the recipe's problems. */
    void (*expand)(struct recipe *recipe, const struct node *node);
};

/* ROW(NAME) stands for NAME_kind, in kinds/NAME.c. They are applied in this order, as earlier kinds reset later ones: a
 * module brings its sysctls, a service rewrites them, and a new number of channels makes new queues and interrupts. */
#define TUNING_KINDS(ROW) \
    ROW(kernel_args)      \
    ROW(module)           \
    ROW(service)          \
    ROW(sysctl)           \
    ROW(thp)              \
    ROW(governor)         \
    ROW(ethtool)          \
    ROW(qdisc)            \
    ROW(irq_affinity)     \
    ROW(xps)              \
    ROW(rps)              \
    ROW(file)             \
    ROW(nftables)         \
    ROW(iptables)         \
    ROW(audit)            \
    ROW(dhcp_client)      \
    ROW(custom)

#define TUNING_KIND_PLACE(name) TUNING_PLACE_OF_##name,
enum {
    TUNING_KINDS(TUNING_KIND_PLACE) TUNING_KIND_COUNT
};
extern const struct tuning_kind *const tuning_kinds[TUNING_KIND_COUNT];

/* RECIPE has its arena, kind and problems, and may have cpus and programs. NODE may be NULL.
 * Call recipe_release afterwards. */
void recipe_expand(struct recipe *recipe, const struct node *node);
void recipe_release(struct recipe *recipe);

/* ---- For the kinds ---- */

/* Returns the setting's full name. */
const char *recipe_add(struct recipe *recipe, struct setting setting);
/* Adds a line to OUT: FUNCTION, then each of the following words, quoted, up to a NULL. */
void recipe_line(struct buffer *out, const char *function, ...) __attribute__((sentinel));
/* Likewise with STEM_apply in the recipe's `apply` and STEM_read in its `read`. */
void recipe_call(struct recipe *recipe, const char *stem, ...) __attribute__((sentinel));
/* Likewise with FUNCTION in both: for those that only gather files for files.sh. */
void recipe_gather(struct recipe *recipe, const char *function, ...) __attribute__((sentinel));
/* Says the latest setting in a form that has a configuration file of its own. Without one, an export runs the plain
 * script at each boot. */
void recipe_declare(struct recipe *recipe, enum tuning_form form, const char *key, const char *value);
/* Says that the host needs PROGRAM, which packages.sh can find the package of. */
void recipe_needs(struct recipe *recipe, const char *program);
/* Reports a problem at NODE's key. */
void recipe_refuse(struct recipe *recipe, const struct node *node, const char *format, ...) PRINTF_LIKE(3);
/* Whether NODE's key is made of letters, digits and PUNCTUATION, and cannot pass for an option. If not, it is refused
 * as no name of a THING. */
bool recipe_check_name(struct recipe *recipe, const struct node *node, const char *punctuation, const char *thing);
/* Whether NODE's text is one line. If not, it is refused. */
bool recipe_check_line(struct recipe *recipe, const struct node *node);

/* The row of `interface`, for the kinds that tune one. */
#define RECIPE_INTERFACE_ROW                                                        \
    {                                                                               \
        .name = "interface", .type = SCHEMA_TEXT, .help = "The network interface.", \
        .fallback = "the one that carries the load"                                 \
    }
/* The interface that NODE names, or "" for the load's. Sets $dev in the plain script. */
const char *recipe_interface(struct recipe *recipe, const struct node *node);

/* Whether NAME fits one of PATTERNS, which are as for the shell and end with NULL. */
bool name_among(const char *name, const char *const *patterns);

#endif

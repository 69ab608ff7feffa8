/* What a load tool's file provides. A new tool is one file, and one row of the table in tool.c. */
#ifndef EXPERIMENTS_LOAD_TOOL_H
#define EXPERIMENTS_LOAD_TOOL_H

#include "experiments/load/job.h"

/* A flag that perfexp sets, and that `args` may therefore not. */
struct tool_flag {
    const char *flag;
    const char *key; /* the key of `load` that stands for it; NULL if there is no other way to have it */
};

/* What the static checks know beyond the settings. */
struct tool_plan {
    const char *metric; /* the matrix's, or NULL if the load need not report it */
    size_t client_count;
};

struct tool {
    const char *name;
    const char *built_name;        /* what its own Makefile calls the program, if that is not `name` */
    const char *other_name;        /* what some distribution calls it, or NULL */
    const char *version_flag;      /* NULL if there is no program to look for */
    const char *how_to_get;        /* the cure for a host that lacks it; NULL if that is a package */
    const char *const *keys;       /* those of `load` that it honours besides tool, cpus and build; ends with NULL */
    const char *const *tls_keys;   /* likewise of `load.tls`, if it honours that */
    const struct tool_flag *flags; /* ends with {0} */

    bool merges;         /* several clients' readings can be merged rightly */
    bool warms_up;       /* within a timed run; otherwise warm-up is a run that is thrown away */
    bool whole_seconds;  /* of that warm-up */
    bool even_threads;   /* it drops the connections that do not divide among its threads */
    bool hides_unserved; /* it says nothing of a connection that never gets an answer */
    bool waits_at_gate;  /* see job_run */
    /* The lines of its standard output that mark the window. Without one, that edge is the process's own. */
    const char *opens, *closes;

    /* Optional: refuses what `keys` and `flags` cannot express. */
    void (*check)(const struct load_settings *settings, const struct tool_plan *plan, struct problems *problems);
    /* Optional: the seconds of a whole load, negative if unknown; by default warm-up and duration. */
    double (*planned_s)(const struct load_settings *settings);
    double brief_s; /* the duration of a load that only has to work */
    double overrun; /* how many more times its planned time a sound run may take */
    /* Optional: work that comes before the warm-up. */
    bool (*prepare)(struct job *job, struct error *err);
    /* Optional: looks at the server after the warm-up, before the window. */
    bool (*look)(struct job *job, struct error *err);
    /* Fills in the client's command. */
    bool (*write)(struct job *job, struct job_client *client, const struct phase *phase, struct error *err);
    /* Optional: each line of standard output as it comes, beyond what the cap keeps. */
    void (*on_line)(struct job *job, struct job_client *client, const char *line);
    /* Fills in the client's reading from its run, however that ended. Fails if the run was a broken one. */
    bool (*read)(struct job *job, struct job_client *client, const struct phase *phase, struct error *err);
};

extern const struct tool perfexp_load_tool;
/* For `load.command`, which is no value of `load.tool`. */
extern const struct tool command_tool;

/* The values of `load.tool`; ends with NULL. */
extern const char *const tool_names[];

/* The tool that a `load` section asks for. LOAD may be NULL. */
const struct tool *tool_of(const struct node *load);
bool tool_honours(const struct tool *tool, const char *key);
/* The tools that honour KEY, as "wrk, h2load". */
const char *tool_names_with(struct arena *arena, const char *key);

#endif

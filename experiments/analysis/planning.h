/* Questions asked before and during a run: what a list of cells can answer, how many rounds it needs, when to stop. */
#ifndef EXPERIMENTS_ANALYSIS_PLANNING_H
#define EXPERIMENTS_ANALYSIS_PLANNING_H

#include "experiments/analysis/analysis.h"

enum question {
    QUESTION_TOTAL,
    QUESTION_FIRST,
    QUESTION_LAST,
    QUESTION_GAP,
    QUESTION_STEPS,
    QUESTION_EFFECTS,
    QUESTION_PAIRS,
    QUESTION_SHAPLEY,
    QUESTION_ORDER,
    QUESTION_COUNT,
};
/* Its key in the JSON of `analyze`. */
const char *question_name(enum question question);

/* How a design answers one question, which may stand for several numbers. */
struct answer {
    enum tier tier;                  /* the weakest of them; measured if there are none, as with one factor's pairs */
    size_t counts[TIER_UNKNOWN + 1]; /* how many have each tier */
    double weight_squares;           /* of the noisiest that will have an interval; 0 if none will */
};

struct coverage {
    struct answer answers[QUESTION_COUNT];

    uint64_t partners[DATASET_MAX_FACTORS]; /* of each factor: those with which some pair will have an interval */
    size_t interaction_count, effect_count; /* the sizes of the two families of verdicts */
};

/* PLAN has factors, constraints and cells (dataset_add_cell), and needs neither metrics nor rows. */
struct coverage planning_coverage(const struct dataset *plan);

/* What an A/A test says. */
struct pilot {
    size_t rounds;            /* in which both labels worked */
    double sigma, sigma_pct;  /* the noise of one trial, on the analysis scale and as a percentage */
    struct number difference; /* B against A */
    bool biased;              /* its interval leaves out 0, though A and B are the same */
    double margin;            /* on the analysis scale */
};

enum {
    PILOT_ROUNDS = 10,
    PLANNING_MAX_ROUNDS = 100000
};

/* A[i] and B[i] are the metric in round i, not finite where a trial failed. Fails with fewer than three whole rounds,
 * or a value that does not suit the scale. */
bool planning_pilot(const double *a, const double *b, size_t count, struct dataset_settings settings, struct pilot *out,
                    struct error *err);
/* The rounds that show, 4 times in 5, that a number whose true value is nil lies within the margin. Take
 * WEIGHT_SQUARES from the plan's coverage. At least 3; PLANNING_MAX_ROUNDS means that many or more. */
size_t planning_rounds_to_clear(double sigma, double weight_squares, double margin, double alpha);
/* The rounds that find, 4 times in 5, a true value of SIZE (on the analysis scale) in a family of FAMILY_SIZE. */
size_t planning_rounds_to_detect(double sigma, double weight_squares, double size, double alpha, size_t family_size);

enum {
    PLANNING_FEW_ROUNDS = 3 /* up to so many, the rounds alone say too little about the noise */
};
/* Whether intervals from so few rounds may be very wide or, by chance, too narrow. */
bool planning_rounds_are_few(size_t rounds, size_t cells, bool shared_boots);

/* `rounds: auto` looks at the data after 5, 10 and 20 rounds, and never between. */
enum {
    PLANNING_LOOKS = 3,
    PLANNING_FIRST_LOOK = 5,
    PLANNING_LAST_LOOK = 20
};
/* The first look after ROUNDS_DONE rounds, or 0 if there is none. */
size_t planning_next_look(size_t rounds_done);

/* The alpha of a run's latest look. The first is as it was asked for, and all later ones together add half of it. */
double planning_alpha(struct dataset_settings settings);

struct look {
    bool stop;
    size_t undecided; /* verdicts that more rounds could settle */
};
/* The stopping rule, for DATA after ROUNDS_DONE whole rounds. Between looks it says to go on, and reads nothing. */
bool planning_look(const struct dataset *data, size_t rounds_done, struct look *out, struct error *err);

#endif

/* Two levels of one factor, or of each of two, averaged over the settings of the other factors that allow all of their
 * combinations. Those combinations are the corners. Private to this folder. */
#ifndef EXPERIMENTS_ANALYSIS_CORNERS_H
#define EXPERIMENTS_ANALYSIS_CORNERS_H

#include "experiments/analysis/engine.h"

struct axis {
    size_t factor;
    uint16_t levels[2];
};

/* Corner 1 has the second level of the first axis, corner 2 that of the second, and corner 3 both. */
struct corners {
    const struct analysis *analysis;
    struct arena arena; /* to be released */
    struct axis axes[2];
    size_t axis_count;
    struct allowed allowed;  /* the settings of the other factors */
    struct model_sum others; /* the mean over those */
    double cells;            /* in each corner; 0 if the constraints forbid one */
    uint32_t *places[4];     /* of those that were run */
    size_t counts[4];
};

struct axis corners_axis(const struct analysis *analysis, const struct change *change);
/* WHEN holds other factors to some of their levels. */
void corners_open(struct corners *corners, const struct analysis *analysis, const struct axis *axes, size_t axis_count,
                  const struct level_set *when, size_t when_count);
/* Adds the corners to SUM, with one of WEIGHTS for each. */
void corners_add(const struct corners *corners, const double *weights, struct arena *arena, struct model_sum *sum);
struct number corners_number(const struct corners *corners, const double *weights, enum tier weakest);
/* The gain along one axis, all in one call. */
struct number corners_gain(const struct analysis *analysis, struct axis axis);

#endif

#include "experiments/analysis/points.h"

#include <math.h>

#include "experiments/analysis/numeric.h"

struct model_request points_request(struct arena *arena, const struct dataset *data)
{
    struct model_factor *factors = ARENA_NEW(arena, struct model_factor, data->factor_count);
    for (size_t f = 0; f < data->factor_count; f++) {
        struct level_order order = numeric_order(arena, &data->factors[f]);
        factors[f] = (struct model_factor){data->factors[f].level_count, order.ranks, order.rising != NULL};
    }
    return (struct model_request){factors, .factor_count = data->factor_count};
}

double points_usual_noise(const struct dataset *data, double level)
{
    static const double USUAL = 0.03;
    return pow(USUAL * (data->settings.linear && level != 0 ? level : 1), 2);
}

struct model_request points_of_trials(struct arena *arena, const struct dataset *data, const double *values)
{
    struct model_request request = points_request(arena, data);
    struct model_point *points = ARENA_NEW(arena, struct model_point, data->row_count);
    double sizes = 0;
    for (size_t r = 0; r < data->row_count; r++) {
        const struct dataset_row *row = &data->rows[r];
        if (!isfinite(values[r]))
            continue;
        points[request.point_count++] = (struct model_point){
            data->cells[row->cell].levels, values[r], 1, (double)r, {row->boot, row->kind == TRIAL_REUSED}};
        sizes += fabs(values[r]);
    }
    request.points = points;
    request.trials = true;
    request.usual_noise = points_usual_noise(data, sizes / fmax((double)request.point_count, 1));
    return request;
}

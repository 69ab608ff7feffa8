#include "store/rows/series.h"

#include <math.h>

enum {
    MAX_POINTS = 128,
    MAX_VALUES = 8000, /* of a trial; each takes up to 10 bytes, and most take far fewer */
};

size_t store_series_step(double window_s)
{
    size_t step_s = 1;
    while (round(window_s / (double)step_s) > MAX_POINTS)
        step_s *= 2;
    return step_s;
}

size_t store_series_points(double window_s)
{
    return (size_t)fmax(1, round(window_s / (double)store_series_step(window_s)));
}

static void halve(struct store_series *series)
{
    for (size_t i = 0; i < series->count; i += 2) {
        double a = series->values[i], b = i + 1 < series->count ? series->values[i + 1] : NAN;
        series->values[i / 2] = isnan(a) ? b : isnan(b) ? a : (a + b) / 2;
    }
    series->count = (series->count + 1) / 2;
    series->step_s *= 2;
}

void store_series_thin(struct store_series *all, size_t count)
{
    for (struct store_series *series = all; series < all + count; series++)
        while (series->count > MAX_POINTS || (series->count > 1 && series->count * count > MAX_VALUES))
            halve(series);
}

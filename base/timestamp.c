#include "base/timestamp.h"

#include <time.h>

const char *timestamp_utc(struct arena *arena, double since_1970_s)
{
    struct tm parts;
    char text[64];
    if (!(since_1970_s > 0 && since_1970_s < 1e11) || !gmtime_r(&(time_t){(time_t)since_1970_s}, &parts))
        return NULL;
    return arena_copy(arena, text, strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", &parts));
}

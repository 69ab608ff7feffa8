/* A table with no tuning kinds, so that matrices which tune nothing can run until remote/tunings has its own. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include "remote/tunings/tuning.h"
const struct schema *tuning_rows(void)
{
    static const struct schema rows[] = {{0}};
    return rows;
}
void tuning_check(const struct node *t, const struct host_traits *h, struct problems *p)
{
}
const char *tuning_boot_key(struct arena *a, const struct node *t)
{
    return "";
}
const char *tuning_script(struct arena *a, const struct node *t)
{
    return "";
}
const char *tuning_status_name(enum tuning_status s)
{
    return "";
}
struct tuner *tuner_open(struct journal *j, double b)
{
    return NULL;
}
bool tuner_close(struct tuner *const *t, size_t c, struct error *e)
{
    return true;
}
bool tuner_boot(struct tuner *const *t, const struct node *const *n, size_t c, struct error *e)
{
    return true;
}
bool tuner_move(struct tuner *const *t, const struct node *const *n, size_t c, const struct tuning_listener *l,
                struct error *e)
{
    return true;
}
bool tuner_verify(struct tuner *const *t, size_t c, const struct tuning_listener *l, struct error *e)
{
    return true;
}
const char *tuner_boot_id(const struct tuner *t)
{
    return "";
}
const char *tuner_changes_nothing(const struct tuner *t, const struct node *f, const struct node *o, struct arena *a)
{
    return NULL;
}

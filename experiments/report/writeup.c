#include "experiments/report/writeup.h"

#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/choices.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/report/formats/format.h"

bool writeup_for_programs(const struct writeup *writeup)
{
    return writeup->format && writeup->format->for_programs;
}

static void add_order(struct arena *arena, struct named_orders *orders, struct named_order order)
{
    for (size_t i = 0; i < orders->count; i++)
        if (text_equal(orders->items[i].name, order.name))
            return;
    if (order.ladder)
        *ARENA_PUSH(arena, orders->items, orders->count) = order;
}

static bool find_order(const struct analysis *part, const struct named_order *known, const char *text,
                       struct named_order *order, struct error *err)
{
    while (known->name && !text_equal(known->name, text))
        known++;
    *order = (struct named_order){.name = text, .typed = true};
    if (!known->name || dataset_find_factor(part->data, text) != DATASET_NONE)
        return analysis_parse_order(part, text, &order->ladder, err);
    *order = *known;
    return order->ladder || error_input(err, "these trials cannot tell which order is %s; give --order a,b,c", text);
}

bool writeup_orders(const struct writeup *writeup, const struct analysis *part, bool with_extremes,
                    struct named_orders *out, struct error *err)
{
    const struct named_order known[] = {
        {.name = "declared", .ladder = part->declared},
        {.name = "best", .ladder = part->best},
        {.name = "best that works", .ladder = part->best_working},
        {.name = "worst", .ladder = part->worst},
        {0},
    };
    *out = (struct named_orders){0};
    for (size_t i = 0; with_extremes && known[i].name; i++)
        add_order(writeup->arena, out, known[i]);
    for (size_t i = 0; i < writeup->order_count; i++) {
        struct named_order order;
        if (!find_order(part, known, writeup->orders[i], &order, err))
            return false;
        add_order(writeup->arena, out, order);
    }
    if (out->count == 0)
        add_order(writeup->arena, out, known[0]);
    return true;
}

static int claim_of(const struct pair *pair)
{
    return !number_interacts(&pair->interaction) ? 0 : pair->in_group || pair->explained_by != ACCOUNT_UNKNOWN ? 1 : 2;
}

static int clearer_first(const void *left, const void *right)
{
    const struct pair *a = *(const struct pair *const *)left, *b = *(const struct pair *const *)right;
    if (claim_of(a) != claim_of(b))
        return claim_of(b) - claim_of(a);
    /* fmax passes over NAN, which puts what is unknown last. */
    double a_size = fmax(fabs(a->interaction.est), -1), b_size = fmax(fabs(b->interaction.est), -1);
    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    return (a > b) - (a < b);
}

const struct pair **writeup_ranked_pairs(struct arena *arena, const struct analysis *part)
{
    const struct pair **pairs = ARENA_NEW(arena, const struct pair *, part->pair_count);
    for (size_t i = 0; i < part->pair_count; i++)
        pairs[i] = &part->pairs[i];
    qsort(pairs, part->pair_count, sizeof *pairs, clearer_first);
    return pairs;
}

bool writeup_pair(const struct writeup *writeup, const struct analysis *part, const struct pair **out,
                  struct error *err)
{
    if (part->pair_count == 0)
        return error_input(err, "there are no pairs: they need 2 factors or more");
    const struct pair **pairs = writeup_ranked_pairs(writeup->arena, part);
    for (size_t i = 0; i < part->pair_count; i++) {
        const char *a = pairs[i]->a->name, *b = pairs[i]->b->name;
        *out = pairs[i];
        if (!writeup->pair || text_equal(writeup->pair, pairs[i]->name) ||
            text_equal(writeup->pair, arena_printf(writeup->arena, "%s,%s", a, b)) ||
            text_equal(writeup->pair, arena_printf(writeup->arena, "%s,%s", b, a)))
            return true;
    }
    return error_input(err, "there is no pair '%s'; name two changes of different factors, as in --pair %s,%s",
                       writeup->pair, pairs[0]->a->name, pairs[0]->b->name);
}

struct interval writeup_gain(const struct analysis *part, const struct number *gain)
{
    if (part->linear)
        return (struct interval){gain->est, gain->lo, gain->hi};
    return (struct interval){gain->pct, gain->pct_lo, gain->pct_hi};
}

struct digits writeup_digits(const struct analysis *part, struct interval gain)
{
    return part->linear ? digits_change(gain) : digits_percent(gain);
}

const char *writeup_gain_text(struct arena *arena, const struct analysis *part, const struct number *gain)
{
    return arena_printf(arena, "%s%s", writeup_digits(part, writeup_gain(part, gain)).value,
                        table_tier_mark(gain->tier));
}

const char *writeup_gain_full(struct arena *arena, const struct analysis *part, const struct number *gain)
{
    const char *text = writeup_gain_text(arena, part, gain);
    struct digits digits = writeup_digits(part, writeup_gain(part, gain));
    return *digits.range ? arena_printf(arena, "%s (%s)", text, digits.range) : text;
}

struct digits writeup_score(const struct analysis *part, const struct ladder *ladder)
{
    return writeup_digits(part, (struct interval){part->linear ? ladder->score : ladder->score_pct, NAN, NAN});
}

struct interval writeup_amount(struct amount amount)
{
    return (struct interval){amount.value, amount.lo, amount.hi};
}

const char *writeup_amount_text(struct arena *arena, struct amount amount)
{
    return arena_printf(arena, "%s%s", digits_value(writeup_amount(amount)).value, table_tier_mark(amount.tier));
}

const char *writeup_seconds(struct arena *arena, double seconds)
{
    static const char *const units[] = {"s", "ms", "µs", "ns"};
    double size = fabs(seconds);
    size_t unit = size < 1e-8 ? 3 : size < 1e-3 ? 2 : size < 1;
    return arena_printf(arena, "%s %s",
                        digits_value((struct interval){seconds * pow(1000, (double)unit), NAN, NAN}).value,
                        units[unit]);
}

const char *writeup_time(struct arena *arena, const struct analysis *part, double time)
{
    return part->explanation.in_seconds ? writeup_seconds(arena, time) : arena_printf(arena, "%.0f%%", 100 * time);
}

const char *writeup_per_work(struct arena *arena, const struct analysis *part)
{
    if (part->sign < 0)
        return "";
    for (char **word = metric_kind_words(arena, part->metric->name, NULL); *word; word++)
        if (choices_have(CHOICES("rps", "qps", "req", "reqs", "requests"), *word))
            return " per request";
    return " per operation";
}

enum table_tone writeup_tone(const struct analysis *part, const struct number *gain)
{
    bool called = gain->verdict == VERDICT_NONE || gain->verdict == VERDICT_BETTER || gain->verdict == VERDICT_WORSE ||
                  number_interacts(gain);
    if (!called || part->metric->undirected || !(gain->lo > 0 || gain->hi < 0))
        return TABLE_PLAIN;
    return part->sign * gain->est > 0 ? TABLE_GOOD : TABLE_BAD;
}

const char *writeup_context(const struct writeup *writeup, const struct analysis *part)
{
    struct buffer text = {0};
    for (size_t i = 0; i < part->context_count; i++) {
        const struct factor *factor = &writeup->analyses->data->factors[part->context[i].factor];
        buffer_printf(&text, "%s%s=%s", i ? "," : "", factor->name, factor->levels[part->context[i].level]);
    }
    return buffer_finish(&text, writeup->arena);
}

const char *writeup_title(const struct writeup *writeup, const struct analysis *part, const char *title)
{
    return part->context_count ? arena_printf(writeup->arena, "%s, at %s", title, writeup_context(writeup, part))
                               : title;
}

static const struct factor *lone_factor(const struct analysis *part)
{
    return part->data->factor_count == 1 && part->change_count > 1 ? part->data->factors : NULL;
}

const char *writeup_change_heading(const struct analysis *part, size_t change)
{
    const struct factor *factor = lone_factor(part);
    return factor ? factor->levels[part->changes[change].level] : part->changes[change].name;
}

const char *writeup_lone_baseline(const struct analysis *part)
{
    const struct factor *factor = lone_factor(part);
    return factor ? factor->levels[factor->baseline] : NULL;
}

const char *writeup_metrics_title(struct arena *arena, const struct analysis *part)
{
    const char *baseline = writeup_lone_baseline(part);
    if (part->data->factor_count != 1)
        return part->change_count ? "The average effect of each change on each metric" : "Each metric";
    return arena_printf(arena, "Each metric, as change from %s", baseline ? baseline : "the baseline");
}

const char *writeup_confidence(struct arena *arena, const struct analysis *part)
{
    return arena_printf(arena, "%.4g%%", 100 * (1 - part->alpha));
}

const char *writeup_sample(struct arena *arena, const struct analysis *part)
{
    const char *trials =
        arena_printf(arena, "%s trial%s", units_grouped((int64_t)part->trials).text, text_plural(part->trials));
    const char *rounds = part->rounds ? arena_printf(arena, " in %zu rounds", part->rounds) : "";
    const char *failed = part->failed ? arena_printf(arena, ", not counting %zu that failed", part->failed) : "";
    if (part->method == METHOD_NONE)
        return arena_printf(arena, "%s%s; no cell is repeated, so %s", trials, failed,
                            analysis_model(part) ? "only the model gives intervals" : "there are no intervals");
    return arena_printf(arena, "%s intervals from %s%s%s", writeup_confidence(arena, part), trials, rounds, failed);
}

const char *writeup_better(const struct analysis *part)
{
    return part->metric->undirected ? "neither" : part->sign > 0 ? "higher" : "lower";
}

const char *writeup_direction(const struct analysis *part)
{
    return part->metric->undirected ? "neither way is better" : part->sign > 0 ? "higher is better" : "lower is better";
}

const size_t *writeup_shown_changes(struct arena *arena, const struct analysis *part, size_t *count)
{
    size_t *shown = NULL;
    *count = 0;
    for (size_t i = 0; i < part->change_count; i++) {
        size_t f = part->changes[i].factor;
        if (part->data->factor_count == 1 || !analysis_has_many_numbers(part, f) ||
            &part->changes[i] == part->credits[f].target)
            *ARENA_PUSH(arena, shown, *count) = i;
    }
    return shown;
}

#include "experiments/report/findings/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "experiments/analysis/rules.h"

void say(const struct speaker *speaker, enum finding_kind kind, const char *format, ...)
{
    struct buffer text = {0};
    if (speaker->label)
        buffer_printf(&text, "%s: ", speaker->label);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    struct finding finding = {kind, buffer_finish(&text, speaker->arena)};
    *ARENA_PUSH(speaker->arena, speaker->findings->items, speaker->findings->count) = finding;
}

static char *with_range(struct arena *arena, struct digits digits)
{
    return *digits.range ? arena_printf(arena, "%s (%s)", digits.value, digits.range) : arena_text(arena, digits.value);
}

const char *words_gain(const struct speaker *speaker, const struct number *number)
{
    return arena_text(speaker->arena, writeup_digits(speaker->part, writeup_gain(speaker->part, number)).value);
}

/* Trials without noise give an interval that only repeats the value. */
static struct interval worth_showing(struct interval gain)
{
    return gain.low == gain.high ? (struct interval){gain.value, NAN, NAN} : gain;
}

const char *words_estimate(const struct speaker *speaker, const struct number *number)
{
    struct digits digits = writeup_digits(speaker->part, worth_showing(writeup_gain(speaker->part, number)));
    return arena_printf(speaker->arena, "%s%s", with_range(speaker->arena, digits), words_mark(number->tier));
}

const char *words_size(const struct speaker *speaker, const struct number *number)
{
    struct interval gain = worth_showing(writeup_gain(speaker->part, number));
    if (gain.value < 0)
        gain = (struct interval){-gain.value, -gain.high, -gain.low};
    char *text = with_range(speaker->arena, writeup_digits(speaker->part, gain)), *out = text;
    for (const char *in = text; *in; in++)
        if (*in != '+')
            *out++ = *in;
    *out = '\0';
    return text;
}

const char *words_range(const struct speaker *speaker, const struct number *number)
{
    struct digits digits = writeup_digits(speaker->part, writeup_gain(speaker->part, number));
    const char *unit = speaker->part->linear ? "" : "%";
    int low_length = (int)strcspn(digits.range, " ");
    return arena_printf(speaker->arena, "%.*s%s%s%s%s", low_length, digits.range, unit, digits.range + low_length, unit,
                        words_mark(number->tier));
}

const char *words_amount(const struct speaker *speaker, struct amount amount)
{
    struct digits digits = digits_value(writeup_amount(amount));
    return arena_printf(speaker->arena, "%s%s", digits.value, words_mark(amount.tier));
}

const char *words_mark(enum tier tier)
{
    return tier == TIER_PREDICTED ? " [predicted]" : tier == TIER_ASSUMED ? " [assumed]" : "";
}

const char *words_margin(const struct speaker *speaker)
{
    return arena_printf(speaker->arena, "%g%%%s", 100 * speaker->part->data->settings.margin,
                        speaker->part->linear ? " of the baseline" : "");
}

static const char *direction_of(const struct dataset *data)
{
    for (size_t m = 1; m < data->metric_count; m++)
        if (data->metrics[m].lower_is_better != data->metrics[0].lower_is_better)
            return "each in its own direction";
    return data->metrics[0].lower_is_better ? "lower is better" : "higher is better";
}

const char *words_metrics(struct arena *arena, const struct dataset *data)
{
    if (data->metric_count == 1)
        return arena_printf(arena, "%s, %s", data->metrics->name, direction_of(data));
    return arena_printf(arena, "%zu metrics%s%s, %s", data->metric_count, data->pattern ? " matching " : "",
                        data->pattern ? data->pattern : "", direction_of(data));
}

const char *words_settings(struct arena *arena, const struct analysis *part)
{
    return arena_printf(arena, "%s scale, %s intervals%s, %g%% margin", part->linear ? "linear" : "log",
                        writeup_confidence(arena, part), part->data->settings.sequential ? " (for `rounds: auto`)" : "",
                        100 * part->data->settings.margin);
}

const char *words_count(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%s %s%s", units_grouped((int64_t)count).text, noun, text_plural(count));
}

const char *words_set(const struct speaker *speaker, uint64_t set)
{
    struct word_list names = {0};
    for (size_t f = 0; f < speaker->part->data->factor_count; f++)
        if (set_has(set, f))
            words_add(speaker->arena, &names, "%s", speaker->part->credits[f].target->name);
    return words_join(speaker->arena, names, SIZE_MAX);
}

const char *words_cell(const struct speaker *speaker, size_t cell)
{
    const struct analysis *part = speaker->part;
    struct word_list names = {0};
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++)
        if (part->data->cells[cell].levels[change->factor] == change->level)
            words_add(speaker->arena, &names, "%s", change->name);
    if (names.count == 1 && part->data->factor_count > 1)
        return arena_printf(speaker->arena, "%s alone", names.items[0]);
    return names.count ? text_join(speaker->arena, names.items, names.count, " + ") : "the baseline";
}

void words_add(struct arena *arena, struct word_list *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *item = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    *ARENA_PUSH(arena, list->items, list->count) = item;
}

const char *words_join(struct arena *arena, struct word_list list, size_t most)
{
    if (list.count <= 1)
        return list.count ? list.items[0] : "";
    if (list.count - 1 <= most) /* "and 1 more" would be no shorter than the item */
        return arena_printf(arena, "%s and %s", text_join(arena, list.items, list.count - 1, ", "),
                            list.items[list.count - 1]);
    return arena_printf(arena, "%s and %s more", text_join(arena, list.items, most, ", "),
                        units_grouped((int64_t)(list.count - most)).text);
}

/* Rounded, so that numbers which are equal but for rounding keep their declared order. */
static float size_of(const struct ranked *item)
{
    return number_known(item->number) ? (float)fabs(item->number->est) : -1;
}

static int by_size(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

void ranking_sort(struct ranking *ranking)
{
    if (ranking->count)
        qsort(ranking->items, ranking->count, sizeof *ranking->items, by_size);
}

static void offer(const struct speaker *speaker, struct ranking *ranking, struct ranked item, unsigned verdicts)
{
    if (VERDICTS(item.number->verdict) & verdicts)
        *ARENA_PUSH(speaker->arena, ranking->items, ranking->count) = item;
}

struct ranking rank_effects(const struct speaker *speaker, unsigned verdicts)
{
    struct ranking ranking = {0};
    for (size_t i = 0; i < speaker->part->change_count; i++)
        offer(speaker, &ranking, (struct ranked){&speaker->part->changes[i].effect, i}, verdicts);
    ranking_sort(&ranking);
    return ranking;
}

struct ranking rank_pairs(const struct speaker *speaker, unsigned verdicts)
{
    struct ranking ranking = {0};
    for (size_t i = 0; i < speaker->part->pair_count; i++)
        if (!speaker->part->pairs[i].ruled_out)
            offer(speaker, &ranking, (struct ranked){&speaker->part->pairs[i].interaction, i}, verdicts);
    ranking_sort(&ranking);
    return ranking;
}

struct ranking rank_gaps(const struct speaker *speaker, unsigned verdicts)
{
    struct ranking ranking = {0};
    for (size_t f = 0; f < speaker->part->data->factor_count; f++) {
        const struct credit *credit = &speaker->part->credits[f];
        if (credit->before_first != credit->before_last)
            offer(speaker, &ranking, (struct ranked){&credit->gap, f}, verdicts);
    }
    ranking_sort(&ranking);
    return ranking;
}

#include "experiments/report/findings/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "experiments/analysis/rules.h"

struct speaker speaker_of(struct arena *arena, struct findings *findings, const struct analysis *part,
                          const char *label, size_t most)
{
    struct told *told = ARENA_NEW(arena, struct told, 1);
    told->changes = ARENA_NEW(arena, bool, part->change_count);
    return (struct speaker){arena, findings, part, label && *label ? label : NULL, most, told};
}

void say_coded(const struct speaker *speaker, enum topic topic, const char *code, const char *text)
{
    speaker->told->topics[topic] = true;
    if (speaker->label)
        text = arena_printf(speaker->arena, "%s: %s", speaker->label, text);
    *ARENA_PUSH(speaker->arena, speaker->findings->items, speaker->findings->count) =
        (struct finding){topic, topic_rows[topic].kind, code, text};
}

void say(const struct speaker *speaker, enum topic topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_coded(speaker, topic, topic_rows[topic].code, arena_vprintf(speaker->arena, format, arguments));
    va_end(arguments);
}

void say_note(const struct speaker *speaker, const struct dataset_note *note)
{
    say_coded(speaker, note->serious ? TOPIC_SERIOUS_NOTE : TOPIC_NOTE, note->code, note->text);
}

bool said_already(const struct speaker *speaker, enum topic topic)
{
    return speaker->told->topics[topic];
}

struct findings findings_sorted(struct arena *arena, struct findings findings)
{
    struct findings sorted = {0};
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        for (size_t i = 0; i < findings.count; i++)
            if (findings.items[i].topic == topic)
                *ARENA_PUSH(arena, sorted.items, sorted.count) = findings.items[i];
    return sorted;
}

bool told_before(const struct speaker *speaker, const struct change *change)
{
    bool *told = &speaker->told->changes[change - speaker->part->changes], before = *told;
    *told = true;
    return before || change->repeats_earlier;
}

bool told_together(const struct speaker *speaker, uint64_t set)
{
    for (size_t i = 0; i < speaker->told->set_count; i++)
        if ((speaker->told->sets[i] & set) == set)
            return true;
    return false;
}

static struct digits digits_of(const struct speaker *speaker, struct interval gain)
{
    return speaker->part->linear ? digits_change(gain) : digits_percent_or_times(gain);
}

static char *with_range(struct arena *arena, struct digits digits)
{
    return *digits.range ? arena_printf(arena, "%s (%s)", digits.value, digits.range) : arena_text(arena, digits.value);
}

const char *words_gain(const struct speaker *speaker, const struct number *number)
{
    return arena_text(speaker->arena, digits_of(speaker, writeup_gain(speaker->part, number)).value);
}

const char *words_marked(const struct speaker *speaker, const struct number *number)
{
    return arena_printf(speaker->arena, "%s%s", words_gain(speaker, number), words_mark(number->tier));
}

/* Trials without noise give an interval that only repeats the value. */
static struct interval worth_showing(struct interval gain)
{
    return gain.low == gain.high ? (struct interval){gain.value, NAN, NAN} : gain;
}

const char *words_estimate(const struct speaker *speaker, const struct number *number)
{
    struct digits digits = digits_of(speaker, worth_showing(writeup_gain(speaker->part, number)));
    return arena_printf(speaker->arena, "%s%s", with_range(speaker->arena, digits), words_mark(number->tier));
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
    struct digits digits = digits_value((struct interval){amount.value, NAN, NAN});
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
    if (data->metric_count == 1 && data->metrics->undirected)
        return "neither way is better";
    for (size_t m = 1; m < data->metric_count; m++)
        if (data->metrics[m].lower_is_better != data->metrics[0].lower_is_better)
            return "each in its own direction";
    const char *way = data->metrics->lower_is_better ? "lower is better" : "higher is better";
    return data->metric_count == 1 && data->metrics->unit
               ? arena_printf(data->arena, "in %s, %s", data->metrics->unit, way)
               : way;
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

const char *words_number(struct arena *arena, size_t count)
{
    static const char *const names[] = {"no", "one", "two", "three", "four", "five", "six"};
    return count < COUNT_OF(names) ? names[count] : arena_printf(arena, "%zu", count);
}

const char *words_set(const struct speaker *speaker, uint64_t set)
{
    struct word_list names = {0};
    for (size_t f = 0; f < speaker->part->data->factor_count; f++)
        if (set_has(set, f))
            words_add(speaker->arena, &names, "%s", speaker->part->credits[f].target->title);
    return words_join(speaker->arena, names, SIZE_MAX);
}

const char *words_levels(const struct speaker *speaker, const uint16_t *levels)
{
    const struct analysis *part = speaker->part;
    struct word_list names = {0};
    for (const struct change *change = part->changes; change < part->changes + part->change_count; change++)
        if (levels[change->factor] == change->level)
            words_add(speaker->arena, &names, "%s", change->title);
    if (names.count == 1 && part->data->factor_count > 1)
        return arena_printf(speaker->arena, "%s alone", names.items[0]);
    return names.count ? text_join(speaker->arena, names.items, names.count, " + ") : "the baseline";
}

const char *words_cell(const struct speaker *speaker, size_t cell)
{
    return words_levels(speaker, speaker->part->data->cells[cell].levels);
}

const char *words_change(const struct speaker *speaker, const struct change *change)
{
    const char *text = change->title;
    for (size_t i = 0; i < change->companion_count; i++) {
        struct dataset_term term = change->companions[i];
        text = arena_printf(speaker->arena, "%s + %s", text,
                            analysis_change(speaker->part, term.factor, term.level)->title);
    }
    return text;
}

const char *words_metric(const struct speaker *speaker)
{
    return arena_printf(speaker->arena, "%s%s", speaker->part->geometric_mean ? "the " : "",
                        speaker->part->metric->name);
}

const char *words_average(const struct speaker *speaker, size_t count)
{
    return speaker->part->data->factor_count > count ? " on average" : "";
}

bool words_harmless(const struct speaker *speaker, const struct pair *pair)
{
    const struct analysis *part = speaker->part;
    return !(part->sign * pair->a_alone.est < -part->margin || part->sign * pair->b_alone.est < -part->margin);
}

const char *words_interaction(const struct speaker *speaker, const struct pair *pair)
{
    if (!words_harmless(speaker, pair))
        return "interact";
    return pair->interaction.verdict == VERDICT_SYNERGY ? "reinforce each other" : "overlap";
}

const char *words_first_and_last(const struct speaker *speaker, const struct credit *credit)
{
    return arena_printf(speaker->arena, "%s gives %s first and %s last", credit->target->title,
                        words_marked(speaker, &credit->first), words_marked(speaker, &credit->last));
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

#include "experiments/report/findings/gate.h"

#include <math.h>

#include "experiments/report/when.h"

enum {
    MAX_REASONS_SAID = 2,
    MAX_REASONS = 50,
};

static void add_reason(const struct speaker *speaker, struct gate_words *words, const char *text)
{
    const char *label = speaker->part->label;
    if (words->reasons.count < MAX_REASONS)
        words_add(speaker->arena, &words->reasons, "%s%s%s%s", *label ? "for " : "", label, *label ? ", " : "", text);
}

/* "a=on could be as bad as -14%; it measured -10%" */
static const char *possible_loss(const struct speaker *speaker, const char *subject, const struct number *gain,
                                 bool proved)
{
    if (!number_has_interval(gain))
        return arena_printf(speaker->arena, "%s has no interval, so any loss is possible", subject);
    bool higher = speaker->part->sign > 0;
    struct number worst = {gain->tier,
                           higher ? gain->lo : gain->hi,
                           .lo = NAN,
                           .hi = NAN,
                           .pct = higher ? gain->pct_lo : gain->pct_hi,
                           .pct_lo = NAN,
                           .pct_hi = NAN};
    if (proved)
        return arena_printf(speaker->arena, "no loss exceeds %s; at worst, %s is at %s", words_margin(speaker), subject,
                            words_marked(speaker, &worst));
    return arena_printf(speaker->arena, "%s measured %s, and could be as bad as %s", subject, words_gain(speaker, gain),
                        words_marked(speaker, &worst));
}

static const char *reason_of(const struct speaker *speaker, const struct gate_check *check)
{
    struct arena *arena = speaker->arena;
    const struct change *change = check->change;
    const struct factor *factor = &check->part->data->factors[change->factor];
    const char *name = arena_printf(arena, "%s=%s", factor->name, factor->levels[change->level]);
    const char *baseline = arena_printf(arena, "%s=%s", factor->name, factor->levels[factor->baseline]);
    const char *when =
        check->condition ? arena_printf(arena, " %s", when_text(arena, check->part, check->condition)) : "";
    if (check->subject == GATE_BROKEN_CELL)
        return arena_printf(arena, "%s always fails where %s works", name, baseline);
    if (check->subject == GATE_FAILURES)
        return arena_printf(arena, "%zu of the %zu trials with %s failed, against %zu of %zu with %s%s", change->failed,
                            change->tried, name, change->failed_without, change->tried_without, baseline,
                            check->verdict == GATE_FAILED ? "" : ", which may be chance");
    if (check->verdict == GATE_FAILED)
        return arena_printf(arena, "%s is worse than %s%s, at %s", name, baseline, when,
                            words_estimate(speaker, check->gain));
    return possible_loss(speaker, arena_printf(arena, "%s%s", name, when), check->gain, check->verdict == GATE_PROVED);
}

struct gate_words gate_words_of(struct arena *arena, const struct gate *gate)
{
    struct error cure;
    struct gate_words words = {gate->verdict, gate->strict,
                               .blind = gate->verdict != GATE_FAILED && !gate_check_evidence(gate, &cure)};
    for (size_t i = 0;
         i < (gate->verdict == GATE_PROVED ? 1 : gate->check_count) && gate->checks[i].verdict == gate->verdict; i++) {
        struct speaker speaker = {arena, .part = gate->checks[i].part};
        add_reason(&speaker, &words, reason_of(&speaker, &gate->checks[i]));
    }
    return words;
}

const char *compared_value_name(struct arena *arena, const struct compared_part *part, size_t value)
{
    if (!part->before->data->factor_count)
        return part->before->metric->name;
    if (value == COMPARED_MEAN)
        return arena_printf(arena, "the mean of %s", words_count(arena, part->common_cells, "cell"));
    return value == COMPARED_BASELINE ? "the baseline" : "the all-on cell";
}

static void add_regressions(const struct speaker *speaker, const struct compared_part *part, struct gate_words *words)
{
    struct arena *arena = speaker->arena;
    struct speaker now = {arena, .part = part->after};
    for (size_t i = 0; i < part->broken_count; i++)
        add_reason(
            speaker, words,
            arena_printf(arena, "%s worked before, and now always fails", words_cell(&now, part->broken_cells[i])));
    if (part->fails_more)
        add_reason(speaker, words,
                   arena_printf(arena, "%zu of %zu trials failed, against %zu of %zu before", part->after->failed,
                                part->after->failed + part->after->trials, part->before->failed,
                                part->before->failed + part->before->trials));
    for (size_t i = 0; i < part->loss_count; i++)
        if (part->losses[i].difference.verdict == VERDICT_REGRESSED)
            add_reason(speaker, words,
                       arena_printf(arena, "one cell, %s, is at %s", words_cell(&now, part->losses[i].cell),
                                    words_estimate(speaker, &part->losses[i].difference)));
    for (size_t i = COMPARED_COUNT; i-- > 0;)
        if (part->values[i].difference.verdict == VERDICT_REGRESSED && !part->values[i].now_fails)
            add_reason(speaker, words,
                       arena_printf(arena, "%s is at %s", compared_value_name(arena, part, i),
                                    words_estimate(speaker, &part->values[i].difference)));
}

/* The value or the cell whose interval reaches furthest to the bad side. */
struct worst {
    const struct compared_part *part;
    const struct number *difference;
    const char *name;
    double badness; /* in margins */
};

static void offer(struct worst *worst, const struct compared_part *part, const struct number *difference,
                  const char *name)
{
    double loss = -gate_worst_case(part->before, difference),
           badness = isnan(loss) ? INFINITY : loss / (part->before->margin > 0 ? part->before->margin : 1);
    if (!worst->part || badness > worst->badness)
        *worst = (struct worst){part, difference, name, badness};
}

static struct worst find_worst(struct arena *arena, const struct comparison *comparison)
{
    struct worst worst = {0};
    for (const struct compared_part *part = comparison->parts; part < comparison->parts + comparison->part_count;
         part++) {
        for (size_t i = 0; i < COMPARED_COUNT; i++)
            if (part->values[i].present && !part->values[i].now_fails)
                offer(&worst, part, &part->values[i].difference, compared_value_name(arena, part, i));
        if (part->loss_count)
            offer(&worst, part, &part->losses->difference,
                  words_cell(&(struct speaker){arena, .part = part->after}, part->losses->cell));
    }
    return worst;
}

struct gate_words gate_words_of_comparison(struct arena *arena, const struct comparison *comparison)
{
    struct gate_words words = {comparison->failed_run ? GATE_FAILED : comparison->verdict,
                               .strict = comparison->strict};
    if (comparison->failed_run)
        words_add(arena, &words.reasons, "%s", comparison->failed_run);
    struct worst worst = find_worst(arena, comparison);
    if (worst.part)
        add_regressions(&(struct speaker){arena, .part = worst.part->before}, worst.part, &words);
    for (const struct compared_part *part = comparison->parts; part < comparison->parts + comparison->part_count;
         part++)
        if (part != worst.part)
            add_regressions(&(struct speaker){arena, .part = part->before}, part, &words);
    if (!words.reasons.count && worst.part) {
        struct speaker speaker = {arena, .part = worst.part->before};
        add_reason(&speaker, &words,
                   possible_loss(&speaker, worst.name, worst.difference, words.verdict == GATE_PROVED));
    }
    return words;
}

void say_gate(const struct speaker *speaker, struct gate_words words)
{
    const char *verdict = words.verdict == GATE_FAILED   ? "failed"
                          : words.verdict == GATE_PROVED ? "passed with proof"
                          : words.blind                  ? "has nothing to go by"
                          : words.strict                 ? "has no proof, so --strict fails it"
                                                         : "passed without proof";
    say(speaker, TOPIC_GATE, "The gate %s: %s.", verdict, words.reasons.items[0]);
    size_t count = words.reasons.count;
    if (count > 1 && words.verdict == GATE_FAILED)
        say(speaker, TOPIC_GATE_REASON, "Also, %s%s.", words.reasons.items[1],
            count > MAX_REASONS_SAID ? "; `--format json` has more reasons" : "");
}

json_t *gate_json(struct gate_words words)
{
    json_t *reasons = json_array();
    for (size_t i = 0; i < words.reasons.count; i++)
        json_array_append_new(reasons, json_string(words.reasons.items[i]));
    return json_pack("{ss so}", "verdict", gate_verdict_name(words.verdict), "reasons", reasons);
}

bool gate_conclude(struct gate_words words, struct error *err)
{
    if (words.verdict == GATE_PROVED || (words.verdict == GATE_UNPROVED && !words.strict))
        return true;
    return error_as(err, ERROR_GATE, "gate failed%s: %s", words.verdict == GATE_FAILED ? "" : " for want of proof",
                    words.reasons.items[0]);
}

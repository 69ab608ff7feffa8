#include "experiments/report/findings/findings.h"

#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "experiments/analysis/rules.h"
#include "experiments/report/findings/gate.h"

enum {
    AT_LENGTH = 3,        /* sentences of a sort for a part that stands alone */
    IN_BRIEF = 1,         /* and for one of several */
    MAX_PARTS_TOLD = 3,   /* with more, sentences go by change and not by part */
    MAX_CHANGES_TOLD = 8, /* when they do */
    MAX_CAUTIONS = 6,     /* that hold for some parts only */
};

static void say_all_but_cautions(const struct speaker *speaker)
{
    if (!speaker->part->cells)
        return;
    say_commit_steps(speaker);
    say_advice(speaker);
    say_shapes(speaker);
    say_conditions(speaker);
    say_account(speaker);
    say_bottlenecks(speaker);
    say_results(speaker);
    say_interactions(speaker);
    say_open_questions(speaker);
}

struct findings findings_of_part(struct arena *arena, const struct analysis *part)
{
    struct findings findings = {0};
    struct speaker speaker = speaker_of(arena, &findings, part, NULL, AT_LENGTH);
    say_all_but_cautions(&speaker);
    say_cautions(&speaker);
    return findings_sorted(arena, findings);
}

static bool has_mean(const struct analyses *analyses)
{
    return analyses->parts[0].geometric_mean;
}

/* How many parts, from the first, get sentences of their own. */
static size_t parts_told(const struct analyses *analyses)
{
    size_t count = has_mean(analyses) ? analyses->context_count : analyses->part_count;
    return count <= MAX_PARTS_TOLD ? count : 0;
}

/* The parts that are told by change: all but the geometric mean's, unless there are none to spare for that. */
static const struct analysis *first_untold(const struct analyses *analyses)
{
    return analyses->parts + (has_mean(analyses) ? analyses->context_count : parts_told(analyses));
}

static const char *noun_for_parts(const struct analyses *analyses)
{
    return analyses->context_count == 1 ? "metric" : analyses->metric_count == 1 ? "context" : "case";
}

static const char *verdict_across(struct speaker speaker, const struct analyses *analyses, size_t change,
                                  enum verdict verdict)
{
    struct ranking ranking = {0};
    for (const struct analysis *part = first_untold(analyses); part < analyses->parts + analyses->part_count; part++)
        if (part->changes[change].effect.verdict == verdict)
            *ARENA_PUSH(speaker.arena, ranking.items, ranking.count) =
                (struct ranked){&part->changes[change].effect, (size_t)(part - analyses->parts)};
    if (!ranking.count)
        return NULL;
    const char *text = arena_printf(speaker.arena, "%s in %zu", verdict_name(verdict), ranking.count);
    if (verdict == VERDICT_DEPENDS)
        return arena_printf(speaker.arena, "dependent on the other changes in %zu", ranking.count);
    if (verdict != VERDICT_BETTER && verdict != VERDICT_WORSE)
        return text;
    ranking_sort(&ranking);
    speaker.part = &analyses->parts[ranking.items->index];
    return arena_printf(speaker.arena, "%s (%s%s: %s%s)", text, ranking.count > 1 ? "most in " : "",
                        speaker.part->label, words_gain(&speaker, ranking.items->number),
                        words_mark(ranking.items->number->tier));
}

static void say_changes_across(const struct speaker *speaker, const struct analyses *analyses)
{
    static const enum verdict verdicts[] = {VERDICT_BETTER,  VERDICT_WORSE,      VERDICT_HIGHER,    VERDICT_LOWER,
                                            VERDICT_DEPENDS, VERDICT_EQUIVALENT, VERDICT_UNDECIDED, VERDICT_UNKNOWN};
    const struct analysis *first = analyses->parts;
    size_t count = (size_t)(analyses->parts + analyses->part_count - first_untold(analyses));
    for (size_t change = 0; change < first->change_count && change < MAX_CHANGES_TOLD; change++) {
        struct word_list list = {0};
        for (size_t v = 0; v < COUNT_OF(verdicts); v++) {
            const char *text = verdict_across(*speaker, analyses, change, verdicts[v]);
            if (text)
                words_add(speaker->arena, &list, "%s", text);
        }
        say(speaker, TOPIC_ACROSS_PARTS, "Of the %s, %s is%s %s.",
            words_count(speaker->arena, count, noun_for_parts(analyses)), first->changes[change].title,
            words_average(speaker, 1), words_join(speaker->arena, list, SIZE_MAX));
    }
}

static void say_pairs_across(struct speaker speaker, const struct analyses *analyses)
{
    struct word_list found = {0};
    size_t undecided = 0;
    for (speaker.part = first_untold(analyses); speaker.part < analyses->parts + analyses->part_count; speaker.part++) {
        struct ranking pairs = rank_pairs(&speaker, INTERACTING);
        for (size_t i = 0; i < pairs.count; i++)
            if (!speaker.part->pairs[pairs.items[i].index].in_group)
                words_add(speaker.arena, &found, "%s %s in %s", speaker.part->pairs[pairs.items[i].index].name,
                          words_estimate(&speaker, pairs.items[i].number), speaker.part->label);
        undecided += rank_pairs(&speaker, VERDICTS(VERDICT_UNDECIDED) | VERDICTS(VERDICT_UNKNOWN)).count > 0;
    }
    if (found.count)
        say(&speaker, TOPIC_INTERACTION, "Interactions: %s.", words_join(speaker.arena, found, AT_LENGTH));
    if (undecided)
        say(&speaker, TOPIC_UNDECIDED, "For some pairs, cannot tell whether they interact in %s.",
            words_count(speaker.arena, undecided, noun_for_parts(analyses)));
}

static void say_values_across(struct speaker speaker, const struct analyses *analyses)
{
    struct word_list values = {0};
    for (speaker.part = first_untold(analyses); speaker.part < analyses->parts + analyses->part_count; speaker.part++)
        if (speaker.part->cells)
            words_add(speaker.arena, &values, "%s for %s", words_amount(&speaker, speaker.part->baseline),
                      speaker.part->label);
    if (values.count)
        say(&speaker, TOPIC_VALUE, "The values are %s.", words_join(speaker.arena, values, MAX_CHANGES_TOLD));
}

static bool has_finding(const struct findings *findings, const char *text)
{
    for (size_t i = 0; i < findings->count; i++)
        if (text_equal(findings->items[i].text, text))
            return true;
    return false;
}

/* A caution that several parts share is said once, and names them unless it holds for all. */
static void say_cautions_across(const struct speaker *speaker, const struct analyses *analyses)
{
    struct arena *arena = speaker->arena;
    struct findings *each = ARENA_NEW(arena, struct findings, analyses->part_count), said = {0};
    for (size_t p = 0; p < analyses->part_count; p++) {
        struct speaker own = speaker_of(arena, &each[p], &analyses->parts[p], NULL, AT_LENGTH);
        say_cautions(&own);
    }
    size_t partial[2] = {0}, left_out = 0;
    for (size_t p = 0; p < analyses->part_count; p++) {
        for (size_t i = 0; i < each[p].count; i++) {
            struct finding caution = each[p].items[i];
            if (has_finding(&said, caution.text))
                continue;
            *ARENA_PUSH(arena, said.items, said.count) = caution;
            struct word_list labels = {0};
            for (size_t other = p; other < analyses->part_count; other++)
                if (has_finding(&each[other], caution.text))
                    words_add(arena, &labels, "%s", analyses->parts[other].label);
            struct speaker own = *speaker;
            own.label = labels.count == analyses->part_count ? NULL : words_join(arena, labels, 2);
            bool grave = topic_rows[caution.topic].prominence <= PROMINENCE_WARNING;
            if (own.label && partial[grave]++ >= MAX_CAUTIONS)
                left_out++;
            else
                say_coded(&own, caution.topic, caution.code, caution.text);
        }
    }
    if (left_out)
        say(speaker, TOPIC_LIMIT, "%s for single %ss: see `--format json`.",
            words_count(arena, left_out, "more caution"), noun_for_parts(analyses));
}

/* Too many parts for a recommendation each may still agree on one. */
static void say_recommendations_across(const struct speaker *speaker, const struct analyses *analyses)
{
    const struct analysis *first = analyses->parts;
    size_t size = first->data->factor_count * sizeof(uint16_t), alike = 0, count = 0;
    if (!first->recommended || !first->recommended->changed || analyses->metric_count > 1)
        return;
    for (const struct analysis *part = first; part < first + analyses->part_count; part++) {
        count += part->cells > 0;
        alike += part->recommended && !memcmp(part->recommended->cell.levels, first->recommended->cell.levels, size);
    }
    const char *cell = words_levels(speaker, first->recommended->cell.levels);
    if (alike == count)
        say(speaker, TOPIC_RECOMMENDED, "Use %s, in each of the %zu contexts.", cell, count);
    else
        say(speaker, TOPIC_RECOMMENDED, "Use %s at %s%s; `--format json` has the choice for each context.", cell,
            first->label, alike > 1 ? arena_printf(speaker->arena, " and %zu more", alike - 1) : "");
}

static void say_several_parts(const struct speaker *speaker, const struct analyses *analyses)
{
    size_t told = parts_told(analyses);
    for (const struct analysis *part = analyses->parts; part < analyses->parts + told; part++) {
        struct speaker own =
            speaker_of(speaker->arena, speaker->findings, part, part->label, told == 1 ? AT_LENGTH : IN_BRIEF);
        say_all_but_cautions(&own);
    }
    if (!told)
        say_recommendations_across(speaker, analyses);
    if (told < analyses->part_count && !analyses->parts->change_count) {
        say_values_across(*speaker, analyses);
    } else if (told < analyses->part_count) {
        say_changes_across(speaker, analyses);
        say_pairs_across(*speaker, analyses);
    }
    say_cautions_across(speaker, analyses);
    if (analyses->data->pattern && analyses->metric_count > 1 && !has_mean(analyses))
        say(speaker, TOPIC_LIMIT,
            "These metrics have no geometric mean: their directions differ, or a value is not above 0.");
}

static void say_what_was_found(const struct speaker *speaker, const struct analyses *analyses)
{
    const struct dataset *data = analyses->data;
    struct arena *arena = speaker->arena;
    struct word_list moved = {0}, rules = {0};
    for (size_t f = 0; f < data->factor_count; f++)
        if (set_has(analyses->baselines_moved, f))
            words_add(arena, &moved, "%s=%s", data->factors[f].name,
                      data->factors[f].levels[data->factors[f].baseline]);
    if (moved.count)
        say(speaker, TOPIC_BASELINE, "The baseline here has %s, since %s.", words_join(arena, moved, SIZE_MAX),
            analyses->constraints_found ? "the all-off cell has no result" : "the declared one always failed");
    for (size_t i = 0; analyses->constraints_found && i < data->exclusion_count; i++) {
        struct word_list terms = {0};
        for (size_t t = 0; t < data->exclusions[i].term_count; t++) {
            struct dataset_term term = data->exclusions[i].terms[t];
            words_add(arena, &terms, "%s=%s", data->factors[term.factor].name,
                      data->factors[term.factor].levels[term.level]);
        }
        words_add(arena, &rules, "%s", text_join(arena, terms.items, terms.count, " with "));
    }
    if (rules.count)
        say(speaker, TOPIC_CONSTRAINTS,
            "These never occur together in the file, so such cells are taken not to exist: %s.",
            words_join(arena, rules, AT_LENGTH));
}

struct findings findings_of(struct arena *arena, const struct analyses *analyses)
{
    struct findings findings = {0};
    struct speaker speaker = speaker_of(arena, &findings, analyses->parts, NULL, AT_LENGTH);
    if (analyses->part_count == 1)
        findings = findings_of_part(arena, analyses->parts);
    else
        say_several_parts(&speaker, analyses);
    if (analyses->gate)
        say_gate(&speaker, gate_words_of(arena, analyses->gate));
    say_what_was_found(&speaker, analyses);
    for (size_t i = 0; i < analyses->data->note_count; i++)
        if (!has_finding(&findings, analyses->data->notes[i].text))
            say_note(&speaker, &analyses->data->notes[i]);
    return findings_sorted(arena, findings);
}

const char *findings_basis(struct arena *arena, const struct analyses *analyses)
{
    size_t trials = 0, cells = 0, rounds = 0;
    for (const struct analysis *part = analyses->parts; part < analyses->parts + analyses->context_count; part++) {
        trials += part->trials;
        cells += part->cells;
        rounds = part->rounds > rounds ? part->rounds : rounds;
    }
    struct buffer text = {0};
    buffer_printf(&text, "%s; %s of %s", words_metrics(arena, analyses->data), words_count(arena, trials, "trial"),
                  words_count(arena, cells, "cell"));
    if (rounds)
        buffer_printf(&text, " in %s", words_count(arena, rounds, "round"));
    buffer_printf(&text, "; %s", words_settings(arena, analyses->parts));
    if (analyses->part_count > 1 && analyses->parts->change_count)
        buffer_printf(&text, "; verdicts corrected over %zu analyses", analyses->part_count);
    return buffer_finish(&text, arena);
}

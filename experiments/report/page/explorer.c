#include "experiments/report/page/explorer.h"

#include <math.h>

#include "experiments/analysis/rules.h"
#include "experiments/report/formats/escape.h"

enum {
    /* At 11 factors there are 11,264 steps, in half a megabyte. Beyond that only some get their intervals. */
    MAX_STEPS = 12000
};

struct explorer {
    const struct writeup *writeup;
    const struct analysis *part;
    size_t count; /* of factors */
    struct buffer out;
    bool *wanted; /* for each set and factor, whether that step gets its interval */
    bool complete;
};

bool explorer_suits(const struct analysis *part)
{
    return part->data->factor_count >= 2 && !part->no_order && part->order_tier != TIER_UNKNOWN &&
           isfinite(part->baseline.value) && set_size(analysis_all(part)) == part->data->factor_count;
}

static void add_text(struct explorer *explorer, const char *key, const char *text)
{
    buffer_printf(&explorer->out, "\"%s\":", key);
    escape_json(&explorer->out, text);
    buffer_add_char(&explorer->out, ',');
}

static void add_changes(struct explorer *explorer)
{
    struct buffer *out = &explorer->out;
    buffer_add_text(out, "\"changes\":[");
    for (size_t f = 0; f < explorer->count; f++) {
        const struct factor *factor = &explorer->part->data->factors[f];
        const struct credit *credit = &explorer->part->credits[f];
        buffer_add_text(out, f ? ",{" : "{");
        add_text(explorer, "name", credit->target->name);
        add_text(explorer, "factor", factor->name);
        add_text(explorer, "about", factor->about);
        add_text(explorer, "credit", writeup_gain_text(explorer->writeup->arena, explorer->part, &credit->shapley));
        buffer_printf(out, "\"ranged\":%s,", isnan(credit->least_pct) ? "false" : "true");
        buffer_printf(out, "\"cost\":%.9g,\"least\":%ju,\"most\":%ju}", factor->cost > 0 ? factor->cost : 1,
                      (uintmax_t)credit->before_least, (uintmax_t)credit->before_most);
        explorer->wanted[credit->before_least * explorer->count + f] = true;
        explorer->wanted[credit->before_most * explorer->count + f] = true;
    }
    buffer_add_text(out, "],");
}

static void add_orders(struct explorer *explorer, struct named_orders orders)
{
    struct buffer *out = &explorer->out;
    buffer_add_text(out, "\"orders\":[");
    for (size_t i = 0; i < orders.count; i++) {
        const struct ladder *ladder = orders.items[i].ladder;
        uint64_t set = 0;
        buffer_add_text(out, i ? ",{" : "{");
        add_text(explorer, "name", orders.items[i].name);
        buffer_add_text(out, "\"sequence\":[");
        for (size_t step = 0; step < ladder->step_count; step++) {
            size_t factor = ladder->steps[step].factor;
            buffer_printf(out, "%s%zu", step ? "," : "", factor);
            explorer->wanted[set * explorer->count + factor] = true;
            set |= set_of(factor);
        }
        buffer_add_text(out, "]}");
    }
    buffer_add_text(out, "],");
}

/* A letter for each set: its tier's initial, a capital if its cell always failed, or x if it is ruled out. */
static void add_sets(struct explorer *explorer)
{
    const struct analysis *part = explorer->part;
    struct buffer states = {0};
    buffer_add_text(&explorer->out, "\"gains\":[");
    for (uint64_t set = 0; set <= analysis_all(part); set++) {
        enum tier tier = TIER_UNKNOWN;
        bool allowed = analysis_allows(part, set);
        double gain = allowed ? analysis_quick_gain(part, set, &tier) : NAN;
        buffer_printf(&explorer->out, "%s%.6g", set ? "," : "", isfinite(gain) ? gain : 0);
        buffer_add(&states, !allowed ? "x" : &(analysis_fails(part, set) ? "MPAU" : "mpau")[tier], 1);
    }
    buffer_printf(&explorer->out, "],\"states\":\"%s\",", buffer_text(&states));
    buffer_release(&states);
}

/* [TEXT, INTERVAL, TONE] */
static void add_gain(struct explorer *explorer, uint64_t from, uint64_t to)
{
    static const char *const tones[] = {[TABLE_PLAIN] = "", [TABLE_GOOD] = "good", [TABLE_BAD] = "bad"};
    const struct analysis *part = explorer->part;
    struct number gain = analysis_gain(part, from, to);
    struct digits digits = writeup_digits(part, writeup_gain(part, &gain));
    buffer_printf(&explorer->out, "[\"%s%s\",\"%s\",\"%s\"]", digits.value, table_tier_mark(gain.tier), digits.range,
                  tones[writeup_tone(part, &gain)]);
}

static void add_steps(struct explorer *explorer)
{
    const struct analysis *part = explorer->part;
    struct arena *arena = explorer->writeup->arena;
    bool *reached = ARENA_NEW(arena, bool, analysis_all(part) + 1);
    const char *separator = "";
    buffer_add_text(&explorer->out, "\"steps\":{");
    for (uint64_t set = 0; set <= analysis_all(part); set++) {
        for (size_t f = 0; f < explorer->count; f++) {
            uint64_t next = set | set_of(f);
            if (next == set || !(explorer->complete || explorer->wanted[set * explorer->count + f]) ||
                !analysis_allows(part, set) || !analysis_allows(part, next))
                continue;
            buffer_printf(&explorer->out, "%s\"%ju,%zu\":", separator, (uintmax_t)set, f);
            add_gain(explorer, set, next);
            reached[next] = true;
            separator = ",";
        }
    }
    buffer_printf(&explorer->out, "},\"values\":{\"0\":\"%s\"", writeup_amount_text(arena, part->baseline));
    for (uint64_t set = 1; set <= analysis_all(part); set++)
        if (reached[set])
            buffer_printf(&explorer->out, ",\"%ju\":\"%s\"", (uintmax_t)set,
                          writeup_amount_text(arena, analysis_value(part, set)));
    buffer_add_text(&explorer->out, "},");
}

const char *explorer_data(const struct writeup *writeup, const struct analysis *part, struct named_orders orders)
{
    size_t count = part->data->factor_count;
    struct explorer explorer = {
        .writeup = writeup,
        .part = part,
        .count = count,
        .wanted = ARENA_NEW(writeup->arena, bool, count << count),
        .complete = (count << (count - 1)) * writeup->analyses->context_count <= MAX_STEPS,
    };
    buffer_add_char(&explorer.out, '{');
    add_text(&explorer, "metric", part->metric->name);
    add_text(&explorer, "source", writeup->commands.source);
    add_text(&explorer, "context", writeup_context(writeup, part));
    add_text(&explorer, "sample", writeup_sample(writeup->arena, part));
    add_text(&explorer, "predicted", table_tier_note(TIER_PREDICTED));
    add_text(&explorer, "assumed", table_tier_note(TIER_ASSUMED));
    add_changes(&explorer);
    add_orders(&explorer, orders);
    add_sets(&explorer);
    add_steps(&explorer);
    buffer_add_text(&explorer.out, "\"total\":");
    add_gain(&explorer, 0, analysis_all(part));
    buffer_printf(&explorer.out, ",\"linear\":%s,\"baseline\":%.9g}", part->linear ? "true" : "false",
                  part->baseline.value);
    return buffer_finish(&explorer.out, writeup->arena);
}

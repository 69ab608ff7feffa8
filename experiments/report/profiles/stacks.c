/* Profiles for other programs. */
#include "experiments/report/formats/escape.h"
#include "experiments/report/profiles/views.h"

static void write_sampled(struct buffer *out, const struct profiles *profiles, const struct profile *profile)
{
    struct arena *arena = profiles->functions.arena;
    buffer_add_text(out, "{\"type\": \"sampled\", \"name\": ");
    escape_json(out, arena_printf(arena, "%s (%s)", profile->name, profiles->unit));
    buffer_printf(out, ", \"unit\": \"%s\", \"startValue\": 0, \"endValue\": ",
                  profiles->per_request ? "microseconds" : "milliseconds");
    escape_json_number(out, profile->total.value);
    buffer_add_text(out, ",\n\"samples\": [");
    for (size_t s = 0; s < profile->stack_count; s++) {
        buffer_add_text(out, s ? ",[" : "[");
        for (size_t i = 0; i < profile->stacks[s].depth; i++)
            buffer_printf(out, "%s%u", i ? "," : "", profile->stacks[s].frames[i]);
        buffer_add_char(out, ']');
    }
    buffer_add_text(out, "],\n\"weights\": [");
    for (size_t s = 0; s < profile->stack_count; s++) {
        buffer_add_text(out, s ? "," : "");
        escape_json_number(out, profile->stacks[s].cost.value);
    }
    buffer_add_text(out, "]}");
}

void stacks_write_speedscope(struct buffer *out, const struct profiles *profiles, const char *name)
{
    buffer_add_text(out, "{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\",\n"
                         "\"exporter\": \"perfexp " PERFEXP_VERSION "\", \"name\": ");
    escape_json(out, name);
    buffer_add_text(out, ",\n\"shared\": {\"frames\": [");
    for (uint32_t i = 0; i < profiles->functions.count; i++) {
        buffer_add_text(out, i ? ",\n{\"name\": " : "\n{\"name\": ");
        escape_json(out, profiles_function_name(profiles->functions.arena, profiles, i));
        buffer_add_text(out, profiles_in_kernel(profiles, i) ? ", \"file\": \"kernel\"}" : "}");
    }
    buffer_add_text(out, "]},\n\"profiles\": [");
    for (size_t i = 0; i < profiles->count; i++) {
        buffer_add_text(out, i ? ",\n" : "\n");
        write_sampled(out, profiles, &profiles->items[i]);
    }
    buffer_add_text(out, "]}\n");
}

/* The format has no escapes, and these two are its punctuation. A cell's name is percent-encoded already. */
static bool frame_rule(struct buffer *out, struct glyph glyph)
{
    if (!glyph_among(glyph.code, ";\n"))
        return false;
    buffer_printf(out, "%%%02X", glyph.code);
    return true;
}

void stacks_write_folded(struct buffer *out, const struct profiles *profiles)
{
    for (const struct profile *profile = profiles->items; profile < profiles->items + profiles->count; profile++) {
        for (const struct stack *stack = profile->stacks; stack < profile->stacks + profile->stack_count; stack++) {
            if (profiles->count > 1) {
                escape_with(out, profile->name, frame_rule);
                buffer_add_char(out, ';');
            }
            for (size_t i = 0; i < stack->depth; i++)
                buffer_printf(out, "%s%s", i ? ";" : "", profiles->functions.texts[stack->frames[i]]);
            buffer_printf(out, " %.0f\n", stack->cost.value * 1e6);
        }
    }
}

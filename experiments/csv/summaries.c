/* Rows that sum up other rows, and say so at the end of a name: BM_parse_stddev, parse:p0.99. */
#include <string.h>

#include "base/choices.h"
#include "experiments/csv/sheet.h"

struct name_parts {
    const char *stem, *ending; /* both NULL if it has no ending */
};

static struct name_parts split_name(struct arena *arena, const char *name)
{
    const char *colon = strrchr(name, ':'), *line = strrchr(name, '_'), *dot = strstr(name, "\u00b7p");
    if (colon && (dot > colon || colon[1] == 'p'))
        return (struct name_parts){arena_copy(arena, name, (size_t)(colon - name)),
                                   dot > colon ? dot + strlen("\u00b7") : colon + 1};
    return line ? (struct name_parts){arena_copy(arena, name, (size_t)(line - name)), line + 1}
                : (struct name_parts){0};
}

/* Nothing that was run is called so. A name may well end in _mean or _max. */
static bool is_sure_ending(const char *ending)
{
    bool quantile =
        (text_starts(ending, "p0.") || text_starts(ending, "p1.")) && !ending[3 + strspn(ending + 3, "0123456789")];
    return quantile || field_among(ending, CHOICES("stddev", "cv", "rms", "bigo"));
}

static void look_at(struct sheet *sheet, struct column *column, struct arena *scratch)
{
    struct word *words = column->values.words;
    struct names summed_up = {.arena = scratch};
    for (size_t i = 0; i < column->values.count; i++) {
        struct name_parts name = split_name(scratch, words[i].text);
        if (name.ending && is_sure_ending(name.ending))
            names_add(&summed_up, name.stem);
    }
    struct buffer folded = {0};
    for (size_t i = 0; summed_up.count && i < column->values.count; i++) {
        struct name_parts name = split_name(scratch, words[i].text);
        if (!name.ending || names_find(&summed_up, name.stem) == NAMES_NONE ||
            !(is_sure_ending(name.ending) || field_among(name.ending, CHOICES("mean", "median", "min", "max", "sum"))))
            continue;
        /* Where the file has nothing but the summaries, the mean stands for the runs. */
        if (text_equal(name.ending, "mean") && !word_set_find(&column->values, field_fold(name.stem, &folded)))
            column->has_lone_means = true;
        else
            sheet_skip_rows(sheet, column, &words[i], SKIP_SUMMARY);
    }
    buffer_release(&folded);
}

void sheet_skip_summaries(struct sheet *sheet)
{
    struct arena scratch = {0};
    for (struct column *column = sheet->columns; column < sheet->columns + sheet->header.count; column++)
        if ((column->role == COLUMN_UNDECIDED || column->role == COLUMN_FACTOR) && !column->marked && !column->declared)
            look_at(sheet, column, &scratch);
    arena_release(&scratch);
}

void sheet_name_lone_means(struct sheet *sheet, struct column *column)
{
    for (struct word *word = column->values.words; word < column->values.words + column->values.count; word++)
        if (text_ends(word->text, "_mean"))
            word->text = split_name(sheet->arena, word->text).stem;
}

/* Settling which decimal mark a column of numbers has. A guess that could be wrong by a factor of 1,000 is refused. */
#include "base/text.h"
#include "experiments/csv/sheet.h"

static bool check_stated(const struct sheet *sheet, struct column *column, struct error *err)
{
    column->decimal = text_equal(sheet->request->decimal, "comma") ? DECIMAL_COMMA : DECIMAL_POINT;
    const struct sighting *other = &column->clear[!column->decimal];
    return !other->row || sheet_refuse(sheet, other->row, column->index, err,
                                       "'%s' is not a number with a decimal %s, which --decimal asks for", other->text,
                                       sheet->request->decimal);
}

/* Whether the column's other numbers show what MARK means in one such as 1,234. */
static enum decimal_mark decimal_shown(const struct sheet *sheet, const struct column *column, enum decimal_mark mark)
{
    enum decimal_mark other = mark == DECIMAL_POINT ? DECIMAL_COMMA : DECIMAL_POINT;
    if (column->clear[other].row)
        return column->grouped[other] && !column->clear[mark].row ? other : DECIMAL_UNKNOWN;
    if (column->clear[mark].row)
        return mark;
    /* Programs write points. Only a sheet from a country with decimal commas can mean thousands by them; that has
     * another separator, and its numbers below 1,000 have no mark at all. */
    bool usual_point = mark == DECIMAL_POINT && (sheet->file.separator == ',' || !column->plain.row);
    return usual_point ? mark : DECIMAL_UNKNOWN;
}

bool sheet_check_numbers(const struct sheet *sheet, struct column *column, struct error *err)
{
    if (column->text.row)
        return sheet_refuse(sheet, column->text.row, column->index, err,
                            "'%s' is not a number; write the number alone, or NA for a trial that failed",
                            column->text.text);
    if (sheet->request->decimal)
        return check_stated(sheet, column, err);
    column->decimal = DECIMAL_UNKNOWN;
    for (enum decimal_mark mark = DECIMAL_POINT; mark <= DECIMAL_COMMA; mark++) {
        const struct sighting *doubt = &column->ambiguous[mark];
        enum decimal_mark shown = decimal_shown(sheet, column, mark);
        if (!doubt->row)
            continue;
        if (shown == DECIMAL_UNKNOWN || (column->decimal != DECIMAL_UNKNOWN && column->decimal != shown))
            return sheet_refuse(sheet, doubt->row, column->index, err,
                                "'%s' is ambiguous: its %s could be a decimal mark or could part thousands; say which "
                                "mark is the decimal one with --decimal point or --decimal comma",
                                doubt->text, mark == DECIMAL_POINT ? "point" : "comma");
        column->decimal = shown;
    }
    const struct sighting *assumed = &column->ambiguous[DECIMAL_POINT];
    if (assumed->row && sheet->file.separator != ',' && !column->clear[DECIMAL_POINT].row &&
        !column->clear[DECIMAL_COMMA].row)
        origin_note(sheet->origin, "decimal-guessed",
                    "In column '%s', %s was read with a decimal point; if points part thousands, say --decimal comma.",
                    column->name, assumed->text);
    return true;
}

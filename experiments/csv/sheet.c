#include "experiments/csv/sheet.h"

void sheet_complain(const struct sheet *sheet, size_t row, size_t column, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *complaint = arena_vprintf(sheet->arena, format, arguments);
    va_end(arguments);
    const char *heading = sheet_field(&sheet->header, column);
    error_fill(err, ERROR_INPUT, "%s: row %zu, column %zu%s: %s", sheet->file.name, row, column + 1,
               *heading ? arena_printf(sheet->arena, " (%.60s)", heading) : "", complaint);
}

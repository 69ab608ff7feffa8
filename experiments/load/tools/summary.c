#include "experiments/load/tools/summary.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static const double MAX_NUMBER = 1e15;

bool summary_number(const char *text, const char *label, double *value)
{
    const char *last = NULL;
    for (const char *line = text; *line; line = strchrnul(line, '\n')) {
        line += strspn(line, " \n");
        if (text_starts(line, label))
            last = line + strlen(label);
    }
    if (!last)
        return false;
    last += strspn(last, " ");
    double number = *last >= '0' && *last <= '9' ? strtod(last, NULL) : -1;
    if (number < 0 || number > MAX_NUMBER)
        return false;
    *value = number;
    return true;
}

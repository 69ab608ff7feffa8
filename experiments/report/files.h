/* The style sheets and scripts of this folder, which are compiled in. */
#ifndef EXPERIMENTS_REPORT_FILES_H
#define EXPERIMENTS_REPORT_FILES_H

#include <stdio.h>

#include "base/embedded.h"

extern const struct embedded_file report_files[];

/* NAME is relative to experiments/report. */
static inline const char *report_file(const char *name)
{
    char path[128];
    snprintf(path, sizeof path, "experiments/report/%s", name);
    return embedded_text(report_files, path);
}

#endif

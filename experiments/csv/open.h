/* The record of a CSV file, by the steps that sheet.h lists. */
#ifndef EXPERIMENTS_CSV_OPEN_H
#define EXPERIMENTS_CSV_OPEN_H

#include "experiments/record/reader.h"

bool sheet_open(struct origin *origin, const struct origin_request *request, struct error *err);

#endif

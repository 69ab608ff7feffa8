/* The README.txt of an export: how to install it, and every setting with where it went. */
#ifndef EXPERIMENTS_PRODUCTION_README_H
#define EXPERIMENTS_PRODUCTION_README_H

#include "experiments/production/export.h"

#define README_NAME "README.txt"

/* Once the format has written its files. */
void readme_add(struct config_export *self, const struct config_format *format);

#endif

/* A cell's name, "o3=on,reno=off", which plans, the store and imported files must all spell alike. */
#ifndef BASE_CELL_NAME_H
#define BASE_CELL_NAME_H

#include "base/buffer.h"

/* Adds the next factor to NAME, which starts empty. %, comma and = are percent-encoded. */
void cell_name_add(struct buffer *name, const char *factor, const char *level);

#endif

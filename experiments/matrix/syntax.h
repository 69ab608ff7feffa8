/* libyaml's errors, as a cause and a cure. TEXT is what the parser was given. */
#ifndef EXPERIMENTS_MATRIX_SYNTAX_H
#define EXPERIMENTS_MATRIX_SYNTAX_H

#include <yaml.h>

#include "base/arena.h"

/* Why PARSER failed. MARK receives the place to show. */
const char *syntax_explain(const yaml_parser_t *parser, const char *text, yaml_mark_t *mark, struct arena *arena);
/* The offset in bytes of MARK, which counts characters. */
size_t syntax_offset(const char *text, yaml_mark_t mark);

/* Text copied from a web page has no-break spaces where it looks to have spaces, and YAML takes them for letters.
 * Whether an unquoted scalar has one where a space would have ended or preceded it, and what to say then. */
bool syntax_has_false_space(const char *scalar);
extern const char syntax_false_space[];

#endif

/* An EC2 reply as a tree. */
#ifndef REMOTE_TESTBEDS_EC2_XML_H
#define REMOTE_TESTBEDS_EC2_XML_H

#include "base/tree.h"

/* The root element, or NULL if TEXT is not whole XML. An element with children is a mapping whose keys may repeat, as
 * `item` does; any other is a scalar. Each has its name as its key. Attributes are dropped. */
const struct node *xml_read(const struct buffer *text, struct arena *arena);

#endif

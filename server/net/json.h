/* Writes JSON. A test host has no JSON library, and the request path must not allocate. */
#ifndef SERVER_NET_JSON_H
#define SERVER_NET_JSON_H

#include "base/buffer.h"
#include "server/net/span.h"

struct json_member {
    struct span name, text;
};

/* Writes an object of strings and returns its end. OUT needs six bytes for each one given, and eight a member. */
char *json_put_object(char *out, const struct json_member *members, size_t count);

/* Starts a member of the object that OUT ends in, with the comma if one is due. */
void json_add_name(struct buffer *out, const char *name);
/* A member that is a string, or null if TEXT is NULL. */
void json_add_text(struct buffer *out, const char *name, const char *text);
/* A member that is a number, with DECIMALS decimals. */
void json_add_number(struct buffer *out, const char *name, double value, int decimals);

#endif

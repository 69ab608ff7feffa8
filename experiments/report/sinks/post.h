/* Sending lines to a sink over HTTP, with libcurl. TLS is verified, and redirects are not followed, so the token goes
 * nowhere else. No message holds the token, or a URL's password or query. */
#ifndef EXPERIMENTS_REPORT_SINKS_POST_H
#define EXPERIMENTS_REPORT_SINKS_POST_H

#include <curl/curl.h>

#include "experiments/report/sinks/push.h"
#include "experiments/report/sinks/sink.h"

struct post {
    struct arena arena;
    const struct sink *sink;
    const char *token;  /* or NULL */
    const char *place;  /* the URL, for messages */
    bool token_exposed; /* it would cross a network unencrypted */
    bool sent;          /* the latest lines reached the server, whatever became of them */

    const char **secrets; /* what a reply must not show */
    size_t secret_count;
    CURL *curl;
    CURLU *url;
    struct curl_slist *headers;
    struct buffer reply;
    char fault[CURL_ERROR_SIZE];
};

/* Contacts nothing. Call post_close whatever it returns, and do not move POST in between. */
bool post_open(struct post *post, const struct sink *sink, const struct push_request *request, struct error *err);
/* Tries again a few times where that may help. */
bool post_send(struct post *post, const struct buffer *lines, struct error *err);
void post_close(struct post *post);

#endif

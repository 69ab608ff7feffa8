/* The time that perfexp-server takes to turn a request into its reply, with no system call. */
#include <err.h>
#include <math.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "server/httpd/session.h"
#include "server/net/scan.h"

enum {
    PIPELINE = 16,
    BATCHES = 1000,
    ROUNDS = 300,
};

/* The quickest round's, since nothing can make a round quicker than the work that it does. */
static double ns_per_request(const char *request)
{
    static char room[PIPELINE * ANSWER_BYTES];
    struct buffer batch = {0};
    struct site site = {0};
    struct session session = {0};
    site_set_time(&site, time(NULL));
    for (int i = 0; i < PIPELINE; i++)
        buffer_add_text(&batch, request);
    double best_s = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double began_s = clock_now_s();
        for (int i = 0; i < BATCHES; i++) {
            struct exchange exchange = {.input = {batch.data, batch.length}, room, room + sizeof room};
            session_advance(&session, &site, &exchange);
            if (exchange.requests != PIPELINE || exchange.out[-1] != '}')
                errx(1, "a request was not answered with JSON");
        }
        double took_s = clock_now_s() - began_s;
        best_s = took_s < best_s ? took_s : best_s;
    }
    buffer_release(&batch);
    return best_s * 1e9 / (BATCHES * PIPELINE);
}

int main(void)
{
    double least = ns_per_request("GET /json HTTP/1.1\r\nHost: 127.0.0.1:8080\r\n\r\n");
    double usual = ns_per_request("GET /json HTTP/1.1\r\nHost: server.tfb\r\nConnection: keep-alive\r\nAccept: "
                                  "application/json,text/html;q=0.9,application/xhtml+xml;q=0.9,application/xml;q=0.8,"
                                  "*/*;q=0.7\r\n\r\n");
    printf("%-8s  %5.1f ns with only Host, %5.1f ns with TechEmpower's headers\n", SCAN_NAME, least, usual);
    return 0;
}

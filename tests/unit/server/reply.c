#include "base/text.h"
#include "tests/support/http_feed.h"
#include "tests/support/unit.h"

#define OK "HTTP/1.1 200 OK\r\n"
#define HELLO OK "Content-Length: 5\r\n\r\nhello"
#define CHUNKED OK "transfer-encoding: chunked\r\n\r\n"

static const struct {
    const char *replies, *verdicts;
    struct expectation expected;
} cases[] = {
    {HELLO HELLO HELLO, .verdicts = "RRR"},
    {HELLO "HTTP/1.1 503 Busy\r\nContent-Length: 5\r\n\r\nhello" HELLO, .verdicts = "RSR"},
    {"HTTP/1.1 301 Moved\r\nContent-Length: 0\r\n\r\n", .verdicts = "S"},
    {"HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n" HELLO, "RS", {.status = 304}},
    {"HTTP/1.1 204\r\n\r\n" HELLO, .verdicts = "RR"},
    {"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: a\r\n\r\n" HELLO, .verdicts = "R"},
    {"HTTP/1.1 101 Switching Protocols\r\n\r\n" HELLO, .verdicts = "S."},
    {OK "Content-Length: 5\r\n\r\n" CHUNKED, "RR", {.after_head = true}},
    {OK "A: b\r\n\tfolded\r\nContent-Length: 0\r\n\r\n", .verdicts = "R"},

    {CHUNKED "2\r\nhe\r\n3;x\r\nllo\r\n0\r\nT: v\r\n\r\n" HELLO, "RR", {.body = SPAN_INIT("hello")}},
    {OK "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n0\r\n\r\n", .verdicts = "R"},
    {HELLO OK "Content-Length: 5\r\n\r\nhellO" HELLO, "RBR", {.body = SPAN_INIT("hello")}},
    {HELLO, "B", {.body = SPAN_INIT("hell")}},
    {HELLO, "B", {.body = SPAN_INIT("hello!")}},
    /* A body that looks like the reply before it is still a body. */
    {HELLO OK "Content-Length: 43\r\n\r\n" HELLO, .verdicts = "RR"},

    {OK "Connection: close\r\nContent-Length: 0\r\n\r\n" HELLO, .verdicts = "R."},
    {"HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n", .verdicts = "R."},
    {"HTTP/1.0 200 OK\r\nConnection: keep-alive\r\nContent-Length: 0\r\n\r\n", .verdicts = "R"},
    {OK "\r\nhello", "R.", {.body = SPAN_INIT("hello")}},
    {OK "Content-Length: 6\r\n\r\nhello", .verdicts = ""},
    {CHUNKED "5\r\nhello\r\n", .verdicts = ""},

    {"SSH-2.0-OpenSSH\r\n", .verdicts = "M"},
    {"HTTP/1.1 20 OK\r\n", .verdicts = "M"},
    {"HTTP/1.1 2000 OK\r\n", .verdicts = "M"},
    {OK "Content-Length: 1\r\nContent-Length: 2\r\n\r\n", .verdicts = "M"},
    {CHUNKED "z\r\n", .verdicts = "M"},
    {HELLO "surplus bytes", .verdicts = "RM"},
};

static void assert_verdicts(size_t index, size_t first_piece, size_t other_pieces)
{
    struct buffer out = {0};
    struct feed feed = {span_of(cases[index].replies), first_piece, .other_pieces = other_pieces};
    feed_replies(feed, &cases[index].expected, &out);
    if (!text_equal(buffer_text(&out), cases[index].verdicts))
        fail_msg("%s\nsplit at %zu gave '%s'", cases[index].replies, first_piece, buffer_text(&out));
    buffer_release(&out);
}

TEST(replies_get_the_same_verdicts_wherever_they_are_split)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_verdicts(i, 1, 1);
        for (size_t split = 1; split <= strlen(cases[i].replies); split++)
            assert_verdicts(i, split, SIZE_MAX);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(replies_get_the_same_verdicts_wherever_they_are_split)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

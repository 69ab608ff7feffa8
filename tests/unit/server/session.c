#include "base/text.h"
#include "tests/support/http_feed.h"
#include "tests/support/unit.h"

#define HOST "Host: a\r\n"
#define GET "GET /json HTTP/1.1\r\n" HOST
#define POST "POST /json HTTP/1.1\r\n" HOST
#define CHUNKED POST "Transfer-Encoding: chunked\r\n\r\n"

#define COMMON "Server: perfexp\r\nDate: Thu, 01 Jan 1970 00:00:00 GMT\r\n"
#define OK(type, fields) "HTTP/1.1 200 OK\r\nContent-Type: " type "\r\n" COMMON fields "\r\n\r\n"
#define JSON_WITH(fields) OK("application/json", fields "Content-Length: 27") "{\"message\":\"Hello, World!\"}"
#define JSON JSON_WITH("")
#define EMPTY(status, fields) "HTTP/1.1 " status "\r\n" COMMON fields "Content-Length: 0\r\n\r\n"
#define CLOSE "Connection: close\r\n"
#define NOT_FOUND EMPTY("404 Not Found", "")
#define NOT_ALLOWED EMPTY("405 Method Not Allowed\r\nAllow: GET, HEAD", "")
#define BAD EMPTY("400 Bad Request", CLOSE)

static const char *const cases[][2] = {
    {GET "\r\n", JSON},
    {GET "\r\n" GET "\r\n", JSON JSON},
    {"\r\n" GET "\r\n", JSON},
    {"GET /json HTTP/1.1\nHost: a\n\n", JSON},
    {"GET /json?a=b/c HTTP/1.1\r\nhOsT:a\r\nX-Empty:\r\nX:\ta\tb \xc3\xa9 \r\n\r\n", JSON},
    {"GET HTTP://a:80/json HTTP/1.1\r\n" HOST "\r\n", JSON},
    {"GET /json HTTP/1.2\r\n" HOST "\r\n", JSON},
    {"HEAD /json HTTP/1.1\r\n" HOST "\r\n" GET "\r\n", OK("application/json", "Content-Length: 27") JSON},
    {"GET /plaintext HTTP/1.1\r\n" HOST "\r\n", OK("text/plain", "Content-Length: 13") "Hello, World!"},
    {"GET /identity HTTP/1.1\r\n" HOST "\r\n", OK("text/plain", "Content-Length: 5") "token"},
    {"GET /bytes/3?x HTTP/1.1\r\n" HOST "\r\n" GET "\r\n",
     OK("application/octet-stream", "Content-Length: 3") "xxx" JSON},
    {"GET /bytes/0 HTTP/1.1\r\n" HOST "\r\n", OK("application/octet-stream", "Content-Length: 0")},
    {"HEAD /bytes/1000 HTTP/1.1\r\n" HOST "\r\n", OK("application/octet-stream", "Content-Length: 1000")},
    {"GET /bytes/1073741825 HTTP/1.1\r\n" HOST "\r\n", NOT_FOUND},
    {"GET /bytes/-1 HTTP/1.1\r\n" HOST "\r\n", NOT_FOUND},
    {"GET /jsonp HTTP/1.1\r\n" HOST "\r\n" GET "\r\n", NOT_FOUND JSON},
    {"get /json HTTP/1.1\r\n" HOST "\r\n", NOT_ALLOWED},
    {"PUT /bytes/5 HTTP/1.1\r\n" HOST "\r\n", NOT_ALLOWED},

    {GET "CONNECTION: TE, Close\r\n\r\n" GET "\r\n", JSON_WITH(CLOSE)},
    {GET "Connection: closed\r\n\r\n", JSON},
    {"GET /json HTTP/1.0\r\n\r\n", JSON_WITH(CLOSE)},
    {"GET /json HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n", JSON_WITH("Connection: keep-alive\r\n")},

    {POST "content-length: 5\r\n\r\nGET /" GET "\r\n", NOT_ALLOWED JSON},
    {GET "Content-Length: 2, 2\r\nContent-Length: 02\r\n\r\nab" GET "\r\n", JSON JSON},
    {GET "Content-Length: 1\r\nExpect: 100-Continue\r\n\r\na", "HTTP/1.1 100 Continue\r\n\r\n" JSON},
    {CHUNKED "A ;x=y\r\n0123456789\r\n1\r\n\n\r\n0\r\nT: v\r\n\r\n" GET "\r\n", NOT_ALLOWED JSON},
    {GET "Transfer-Encoding: gzip, Chunked\r\n\r\n0\r\n\r\n", JSON},
    {POST "Content-Length: 5\r\n\r\nabcd", ""},

    {GET "Content-Length: 1\r\nContent-Length: 2\r\n\r\n" GET "\r\n", BAD},
    {GET "Content-Length: 1, 2\r\n\r\n", BAD},
    {GET "Content-Length: +1\r\n\r\n", BAD},
    {GET "Content-Length:\r\n\r\n", BAD},
    {GET "Content-Length: 18446744073709551617\r\n\r\n", BAD},
    {GET "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n", BAD},
    {GET "Transfer-Encoding: chunked, gzip\r\n\r\n", BAD},
    {"GET /json HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", BAD},
    {CHUNKED "x\r\n", BAD},
    {CHUNKED "1\r\nab\r\n", BAD},
    {CHUNKED "1\na\r\n", BAD},
    {CHUNKED "10000000000000001\r\n", BAD},
    {"GET /json HTTP/1.1\r\n\r\n", BAD},
    {GET HOST "\r\n", BAD},
    {GET "Name : value\r\n\r\n", BAD},
    {GET ": value\r\n\r\n", BAD},
    {GET "A: b\r\n folded\r\n\r\n", BAD},
    {GET "A: b\rc\r\n\r\n", BAD},
    {GET "A: b\x01\r\n\r\n", BAD},
    {"GET  /json HTTP/1.1\r\n", BAD},
    {"GET /json\r\n", BAD},
    {"GET /json HTTP\r\n", BAD},
    {"\x16\x03\x01", BAD},
    {"GET /json HTTP/2.0\r\n", EMPTY("505 HTTP Version Not Supported", CLOSE)},
};

static void assert_replies(const char *requests, size_t first_piece, size_t other_pieces, const char *replies)
{
    struct buffer out = {0};
    bool over =
        feed_session((struct feed){span_of(requests), first_piece, .other_pieces = other_pieces}, SIZE_MAX, &out);
    if (!text_equal(buffer_text(&out), replies))
        fail_msg("%.200s\nsplit at %zu gave\n%.400s", requests, first_piece, buffer_text(&out));
    assert_int_equal(over, strstr(replies, CLOSE) != NULL);
    buffer_release(&out);
}

TEST(requests_get_the_same_replies_wherever_they_are_split)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_replies(cases[i][0], 1, 1, cases[i][1]);
        for (size_t split = 1; split <= strlen(cases[i][0]); split++)
            assert_replies(cases[i][0], split, SIZE_MAX, cases[i][1]);
    }
}

TEST(hundreds_of_pipelined_requests_are_answered_in_order)
{
    struct buffer requests = {0}, replies = {0};
    for (int i = 0; i < 500; i++) {
        buffer_printf(&requests, GET "\r\nHEAD /bytes/%d HTTP/1.1\r\n" HOST "\r\n", i);
        buffer_printf(&replies, JSON OK("application/octet-stream", "Content-Length: %d"), i);
    }
    assert_replies(requests.data, SIZE_MAX, 0, replies.data);
    assert_replies(requests.data, 1000, 1000, replies.data);
    buffer_release(&requests);
    buffer_release(&replies);
}

TEST(a_head_may_fill_the_limit_but_not_pass_it)
{
    struct arena arena = {0};
    int room = HTTP_REQUEST_HEAD_BYTES - (int)strlen(GET "X: \r\n\r\n");
    assert_replies(arena_printf(&arena, GET "X: %0*d\r\n\r\n", room, 0), 4096, 4096, JSON);
    assert_replies(arena_printf(&arena, GET "X: %0*d\r\n\r\n", room + 1, 0), SIZE_MAX, 0,
                   EMPTY("431 Request Header Fields Too Large", CLOSE));
    assert_replies(arena_printf(&arena, "GET /%0*d", HTTP_REQUEST_HEAD_BYTES, 0), 4096, 4096,
                   EMPTY("414 URI Too Long", CLOSE));
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_get_the_same_replies_wherever_they_are_split),
        cmocka_unit_test(hundreds_of_pipelined_requests_are_answered_in_order),
        cmocka_unit_test(a_head_may_fill_the_limit_but_not_pass_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

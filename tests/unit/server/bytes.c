/* The two places that look at several bytes at once, against plain references. */
#include <jansson.h>
#include <stdlib.h>

#include "server/net/json.h"
#include "server/net/scan.h"
#include "tests/support/unit.h"

static void assert_scans_agree(const char *text, size_t length)
{
    for (const char *at = text, *end = text + length; at <= end; at += 1 + length / 8) {
        assert_ptr_equal(scan_below(text, at, end, ' '), scan_below_portable(at, end, ' '));
        assert_ptr_equal(scan_below(text, at, end, '!'), scan_below_portable(at, end, '!'));
    }
}

TEST(the_vector_scanner_stops_where_the_portable_one_does)
{
    static const unsigned char bytes[] = {0, '\t', '\r', 0x1f, ' ', '!', '~', 0x7f, 0x80, 0x9f, 0xff};
    for (size_t length = 1; length <= 70; length++) {
        char *text = memory_new(length, 1);
        for (size_t place = 0; place < length; place++) {
            for (size_t i = 0; i < COUNT_OF(bytes); i++) {
                memset(text, 'a', length);
                text[place] = (char)bytes[i];
                assert_scans_agree(text, length);
            }
        }
        free(text);
    }
}

static void assert_reads_back(struct span text)
{
    char out[256];
    char *end = json_put_object(out, (struct json_member[]){{SPAN("a"), SPAN("")}, {SPAN("text"), text}}, 2);
    json_t *object = json_loadb(out, (size_t)(end - out), JSON_ALLOW_NUL, NULL);
    json_t *string = json_object_get(object, "text");
    assert_int_equal(json_string_length(string), text.length);
    assert_memory_equal(json_string_value(string), text.at, text.length);
    json_decref(object);
}

TEST(any_character_at_any_place_survives_serialising)
{
    for (size_t length = 1; length <= 13; length++) {
        for (size_t place = 0; place < length; place++) {
            for (int byte = 0; byte < 0x80; byte++) {
                char text[] = "abcdefghijklm";
                text[place] = (char)byte;
                assert_reads_back((struct span){text, length});
            }
        }
    }
    assert_reads_back(SPAN("caf\xc3\xa9 \"\xe2\x82\xac\""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vector_scanner_stops_where_the_portable_one_does),
        cmocka_unit_test(any_character_at_any_place_survives_serialising),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

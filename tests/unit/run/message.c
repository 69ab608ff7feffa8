#include "tests/support/unit.h"

#include <sys/socket.h>
#include <unistd.h>

#include "experiments/run/message.h"

static const struct message sent = {
    MESSAGE_TRIAL,
    .text = "",
    .trial = {.round = 2,
              .cell = {"a=on", (const uint16_t[]){1}, 1},
              .metrics = (struct store_metric[]){{"rps", 0.1 + 0.2, false}},
              .metric_count = 1,
              .evidence = (struct store_evidence[]){{"server", "before", "it's", NULL, "caf\xe9", "applied"}},
              .evidence_count = 1,
              .artefacts = (struct store_artefact[]){{"load.log", "\0\xff.", 3}},
              .artefact_count = 1},
    .error = &(const struct error){ERROR_HOST_LOST, "gone"},
};

/* Sends the message, less its last CUT bytes, and receives it. *LENGTH is that of the whole. */
static bool pass_on(size_t cut, size_t *length, struct arena *arena, struct message *received)
{
    int ends[2];
    char bytes[16384];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_true(message_send(ends[0], &sent));
    *length = (size_t)read(ends[1], bytes, sizeof bytes);
    assert_int_equal(write(ends[0], bytes, *length - cut), *length - cut);
    close(ends[0]);
    bool ok = message_receive(ends[1], arena, received);
    close(ends[1]);
    return ok;
}

TEST(a_message_arrives_whole_and_owns_what_it_points_to)
{
    struct arena arena = {0};
    struct message got;
    size_t length;
    assert_true(pass_on(0, &length, &arena, &got));
    assert_true(got.kind == MESSAGE_TRIAL && !got.key && got.trial.round == 2 && got.trial.cell.levels[0] == 1);
    assert_string_equal(got.text, "");
    assert_true(got.trial.metrics[0].value == 0.1 + 0.2 && got.trial.metrics[0].name != sent.trial.metrics[0].name);
    assert_null(got.trial.evidence[0].wanted);
    assert_string_equal(got.trial.evidence[0].observed, "caf\xe9");
    assert_memory_equal(got.trial.artefacts[0].bytes, "\0\xff.", 3);
    assert_true(got.error != sent.error && got.error->kind == ERROR_HOST_LOST);
    assert_string_equal(got.error->message, "gone");
    arena_release(&arena);
}

TEST(a_message_that_is_cut_anywhere_is_not_received)
{
    for (size_t cut = 1, length = 1; cut <= length; cut++) {
        struct arena arena = {0};
        assert_false(pass_on(cut, &length, &arena, &(struct message){0}));
        arena_release(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_arrives_whole_and_owns_what_it_points_to),
        cmocka_unit_test(a_message_that_is_cut_anywhere_is_not_received),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

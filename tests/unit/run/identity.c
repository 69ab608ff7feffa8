/* The matrices that the first release came with, and the identities that it gave their runs. Some need hosts or
 * downloads that a test does not have; tests/e2e/promises.bats resumes a run through the command. */
#include "tests/support/unit.h"

#include "experiments/run/stored_run.h"
#include "experiments/validate/validate.h"

static const char *const released[][2] = {
    {"app-switches", "69b02658b58e70d5ebc27db38b79d4a136c870723ed680359d2c48513f7735e1"},
    {"command", "e652823e2507cc66c6f04db8e907423717317a623016229606d1c423e8ffdb57"},
    {"demo", "0c507c2bbe0a0b47ce681c336e10d61d93e87f8641931dae82a39d004361910f"},
    {"firewalls", "7edf44061cdc5a5d75f9c0e4df34926b73eaaa7f71643655d7faca6c42b475cc"},
    {"http-1.2m", "27f8b183046ba3b251a66986c28c29c9ddbafd807e52baa7e6c66d4584b3fa19"},
    {"nginx", "387bf0291bf4a54bc8c6b62241979dd79954e4edb911ea5dff2555a679544fa2"},
    {"redis-builds", "65ae62f16b7bb6387fc7470344d712e6f2a7ded7006af92081298d0936e85774"},
    {"redis-factorial", "c7600d0291be6ad724f4a547657ebc2512839543515f0352ab10cc7743c63b27"},
    {"starter", "a25e1eda88d44f69d2648a8382af8b2fa7868a0f6faf8c38c94bd5eba748404d"},
};

TEST(every_released_study_is_accepted_and_keeps_its_identity)
{
    struct builder *builder = builder_open(); /* none has a git source, so there is nothing to pin */
    for (size_t i = 0; i < COUNT_OF(released); i++) {
        struct arena arena = {0};
        struct problems problems = {.arena = &arena};
        struct matrix_request request = validate_rows();
        request.path = arena_printf(&arena, SOURCE_DIR "/tests/fixtures/released-studies/%s.yaml", released[i][0]);
        const struct matrix *matrix = matrix_read(&request, &problems);
        assert_non_null(matrix);
        validate_plan(plan_make(matrix, matrix->design, &problems), &problems);
        assert_string_equal(problems_text(&problems), "");
        const char *identity;
        assert_true(stored_run_identity(matrix, builder, &arena, &identity, &(struct error){0}));
        assert_string_equal(identity, released[i][1]);
        arena_release(&arena);
    }
    builder_close(builder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_released_study_is_accepted_and_keeps_its_identity)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

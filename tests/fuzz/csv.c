/* Any bytes as a CSV file. One that is accepted must give the same trials on every walk. */
#include <assert.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "experiments/dataset/origin.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void check_dataset(const struct origin *origin)
{
    const struct record *record = origin_record(origin);
    struct dataset *data;
    struct error err;
    bool filled = origin_dataset(origin, NULL, &data, &err);
    assert(filled && data->row_count == record->trial_count && record->failed_count <= record->trial_count);
    for (size_t cell = 0; cell < data->cell_count; cell++)
        for (size_t factor = 0; factor < data->factor_count; factor++)
            assert(data->cells[cell].levels[factor] < data->factors[factor].level_count);
    for (size_t row = 0; row < data->row_count; row++)
        assert(!isinf(data->metrics[0].values[row]) && !data->rows[row].round == !data->rows[0].round);
}

static void read_file(struct origin_request request)
{
    struct arena arena = {0};
    struct origin *origin;
    struct error err;
    if (origin_open(&request, &arena, &origin, &err))
        check_dataset(origin);
    else
        assert(err.kind == ERROR_INPUT && *err.message);
    origin_close(origin);
    arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct arena arena = {0};
    int fd = memfd_create("fuzz", MFD_CLOEXEC);
    bool written = write(fd, bytes, length) == (ssize_t)length;
    assert(written);
    const char *path = arena_printf(&arena, "/proc/self/fd/%d", fd);
    read_file((struct origin_request){.source = path, .db = ""});
    read_file((struct origin_request){.source = path, .db = "", .metric = "r*,y", .factors = "a", .decimal = "comma"});
    close(fd);
    arena_release(&arena);
    return 0;
}

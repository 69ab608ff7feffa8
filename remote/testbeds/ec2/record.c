#include "remote/testbeds/ec2/record.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/units.h"

enum {
    ID_LENGTH = 16,
    MAX_FIELD_BYTES = 1024 * 1024,
};

const char *ec2_random_id(struct arena *arena)
{
    uint64_t bits;
    while (getrandom(&bits, sizeof bits, 0) != sizeof bits)
        assert(errno == EINTR);
    return arena_printf(arena, "%016" PRIx64, bits);
}

static bool find_home(struct arena *arena, const char **path, struct error *err)
{
    const char *state = getenv("XDG_STATE_HOME");
    *path = state && *state == '/' ? arena_printf(arena, "%s/perfexp/ec2", state)
                                   : file_beside(arena, NULL, "~/.local/state/perfexp/ec2");
    return **path == '/' || error_set(err, "there is no place to record instances; set XDG_STATE_HOME or HOME");
}

/* It is a link's target, since a link is made whole and only once, however many workers try. */
bool ec2_owner(struct arena *arena, const char **owner, struct error *err)
{
    const char *home;
    if (!find_home(arena, &home, err) || !file_make_folders(home, err))
        return false;
    const char *path = arena_printf(arena, "%s/owner", home);
    char *id = ARENA_NEW(arena, char, ID_LENGTH + 1);
    *owner = id;
    return ((symlink(ec2_random_id(arena), path) == 0 || errno == EEXIST) && readlink(path, id, ID_LENGTH) > 0) ||
           error_set(err, "cannot make or read the link '%s': %s", path, strerror(errno));
}

static int is_record(const struct dirent *entry)
{
    return strspn(entry->d_name, "0123456789abcdef") == ID_LENGTH && !entry->d_name[ID_LENGTH];
}

bool ec2_records(struct arena *arena, struct ec2_record **records, size_t *count, struct error *err)
{
    const char *home;
    struct dirent **entries;
    *records = NULL;
    *count = 0;
    if (!find_home(arena, &home, err))
        return false;
    int found = scandir(home, &entries, is_record, alphasort);
    if (found < 0)
        return errno == ENOENT || error_set(err, "cannot read '%s': %s", home, strerror(errno));
    for (int i = 0; i < found; i++) {
        const char *id = arena_text(arena, entries[i]->d_name);
        *ARENA_PUSH(arena, *records, *count) =
            (struct ec2_record){.arena = arena, .id = id, .folder = arena_printf(arena, "%s/%s", home, id)};
        free(entries[i]);
    }
    free(entries);
    return true;
}

bool ec2_record_create(struct ec2_record *record, const struct facts *fields, struct arena *arena, struct error *err)
{
    const char *home;
    if (!find_home(arena, &home, err) || !file_make_folders(home, err))
        return false;
    *record = (struct ec2_record){.arena = arena, .id = ec2_random_id(arena)};
    const char *final = arena_printf(arena, "%s/%s", home, record->id);
    record->folder = arena_printf(arena, "%s.new", final);
    bool ok = (mkdir(record->folder, 0700) == 0 && ec2_record_hold(record)) ||
              error_set(err, "cannot make and lock '%s': %s", record->folder, strerror(errno));
    for (size_t i = 0; ok && i < fields->count; i++)
        ok = ec2_record_set(record, fields->items[i].name, fields->items[i].value, err);
    if (ok && (rename(record->folder, final) != 0 || fsync(record->lock) != 0))
        ok = error_set(err, "cannot make '%s': %s", final, strerror(errno));
    if (ok)
        record->folder = final;
    else
        ec2_record_drop(record);
    return ok;
}

bool ec2_record_hold(struct ec2_record *record)
{
    record->lock = open(record->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    record->held = record->lock >= 0;
    if (record->held && (flock(record->lock, LOCK_EX | LOCK_NB) != 0 || access(record->folder, F_OK) != 0))
        ec2_record_release(record);
    return record->held;
}

void ec2_record_release(struct ec2_record *record)
{
    if (record->held)
        close(record->lock);
    record->held = false;
}

/* Renamed first, so that a kill leaves no record that lacks its region. */
void ec2_record_drop(struct ec2_record *record)
{
    const char *aside = arena_printf(record->arena, "%s.old", record->folder);
    file_remove_tree(rename(record->folder, aside) == 0 ? aside : record->folder);
    ec2_record_release(record);
}

const char *ec2_record_path(const struct ec2_record *record, const char *field)
{
    return arena_printf(record->arena, "%s/%s", record->folder, field);
}

const char *ec2_record_get(const struct ec2_record *record, const char *field)
{
    struct buffer text = {0};
    struct error ignored;
    bool found = file_read(ec2_record_path(record, field), MAX_FIELD_BYTES, &text, &ignored);
    const char *value = buffer_finish(&text, record->arena);
    return found && *value ? value : NULL;
}

/* ssh refuses a private key that others could read. */
bool ec2_record_set(const struct ec2_record *record, const char *field, const char *value, struct error *err)
{
    const char *path = ec2_record_path(record, field);
    return file_write(path, value, strlen(value), err) &&
           (chmod(path, 0600) == 0 || error_set(err, "cannot protect '%s': %s", path, strerror(errno)));
}

double ec2_record_deadline_s(const struct ec2_record *record)
{
    const char *text = ec2_record_get(record, "deadline");
    double deadline_s;
    return text && units_parse_number(text, &deadline_s) ? deadline_s : 0;
}

void ec2_record_touch(const struct ec2_record *record)
{
    futimens(record->lock, NULL);
}

double ec2_record_age_s(const struct ec2_record *record)
{
    struct stat status;
    if (stat(record->folder, &status) != 0)
        return 0;
    return fmax(clock_wall_s() - (double)status.st_mtim.tv_sec - (double)status.st_mtim.tv_nsec / 1e9, 0);
}

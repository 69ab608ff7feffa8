#include "experiments/run/slurm.h"

#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/word_list.h"
#include "experiments/matrix/secrets.h"
#include "store/merge.h"

extern const struct embedded_file run_files[];

enum {
    MAX_IDLE_SUBMISSIONS = 3,
    MAX_UNANSWERED_POLLS = 20,
    COMMAND_TIMEOUT_S = 120,
    LONGEST_PAUSE_S = 30, /* sites ask that squeue is not called often */
};

struct shard_state {
    bool finished;
    size_t trials;           /* that worked */
    size_t idle_submissions; /* since the last that stored one */
};

static void add_words(struct word_list *words, const char *const *more, struct arena *arena)
{
    for (; *more; more++)
        *ARENA_PUSH(arena, words->items, words->count) = *more;
}

/* Runs the Slurm program that the first word names. */
static bool call_slurm(struct word_list words, struct arena *arena, char **output, struct error *err)
{
    struct buffer out = {0};
    *ARENA_PUSH(arena, words.items, words.count) = NULL;
    bool ok = child_find(arena, words.items[0], "slurm-client", &words.items[0], err) &&
              child_run(words.items, COMMAND_TIMEOUT_S, &out, NULL, err);
    *output = text_trim(buffer_finish(&out, arena));
    return ok;
}

/* Runs squeue or scancel on the request's own job. */
static bool call_on_job(const struct slurm_request *request, const char *const *start, struct arena *arena,
                        char **output, struct error *err)
{
    struct word_list words = {0};
    add_words(&words, start, arena);
    add_words(&words, (const char *[]){"--name", request->name, "--user", arena_printf(arena, "%u", getuid()), NULL},
              arena);
    return call_slurm(words, arena, output, err);
}

static const char *shard_file(const struct slurm_request *request, size_t shard, struct arena *arena)
{
    return arena_printf(arena, "%s/%zu.db", request->folder, shard);
}

/* Only while no task runs, since SQLite's locks do not hold between machines. A file with no run is a shard not begun.
 */
static void read_shard(const char *path, struct shard_state *shard, struct arena *arena)
{
    struct error ignored;
    struct store *store = NULL;
    struct store_run run;
    struct store_totals totals;
    int64_t id;
    if (store_open(path, STORE_READ, &store, &ignored) && store_find_run(store, NULL, &id, &ignored) &&
        store_get_run(store, id, arena, &run, &ignored) && store_get_totals(store, id, &totals, &ignored)) {
        if (totals.trials - totals.failed > shard->trials)
            shard->idle_submissions = 0;
        shard->finished = run.finished;
        shard->trials = totals.trials - totals.failed;
    }
    store_close(store);
}

static bool give_up(const struct slurm_request *request, size_t shard, struct arena *arena, struct error *err)
{
    struct buffer log = {0};
    const char *path = arena_printf(arena, "%s/%zu.log", request->folder, shard);
    file_read(path, 1 << 24, &log, err);
    const char *last_words = text_last_words(arena, buffer_text(&log));
    buffer_release(&log);
    return error_set(err, "shard %zu has ended %d times without a new trial; %s ends with: %s", shard,
                     MAX_IDLE_SUBMISSIONS, path, *last_words ? last_words : "nothing");
}

/* *LIST is the unfinished shards as sbatch takes them, or "". */
static bool find_unfinished(const struct slurm_request *request, struct shard_state *shards, struct arena *arena,
                            const char **list, struct error *err)
{
    struct word_list numbers = {0};
    for (size_t i = 1; i <= request->shards; i++) {
        struct shard_state *shard = &shards[i - 1];
        if (!shard->finished)
            read_shard(shard_file(request, i, arena), shard, arena);
        if (shard->finished)
            continue;
        if (shard->idle_submissions++ == MAX_IDLE_SUBMISSIONS)
            return give_up(request, i, arena, err);
        words_add(arena, &numbers, "%zu", i);
    }
    *list = text_join(arena, numbers.items, numbers.count, ",");
    return true;
}

/* In the name of a log, sbatch reads % as the start of a pattern. */
static const char *log_pattern(const char *folder, struct arena *arena)
{
    struct buffer pattern = {0};
    for (; *folder; folder++)
        buffer_printf(&pattern, *folder == '%' ? "%%%c" : "%c", *folder);
    buffer_add_text(&pattern, "/%a.log");
    return buffer_finish(&pattern, arena);
}

static bool submit(const struct slurm_request *request, const char *list, struct arena *arena, struct error *err)
{
    const char *script = arena_printf(arena, "%s/job.sh", request->folder);
    const char *text = embedded_text(run_files, "experiments/run/slurm_job.sh");
    struct word_list words = {0}, services = {0};
    for (size_t i = 0; i < node_count(request->services); i++)
        *ARENA_PUSH(arena, services.items, services.count) = request->services->items[i]->key;
    add_words(&words, (const char *[]){"sbatch", "--exclusive", NULL}, arena);
    add_words(&words, request->arguments, arena);
    /* Slurm's own requeueing is off, since a task that comes back after its shard is finished would start a new run. */
    add_words(&words,
              (const char *[]){"--parsable", arena_printf(arena, "--nodes=%zu", 2 + services.count), "--no-requeue",
                               "--open-mode=append", "--array", list, "--job-name", request->name, "--output",
                               log_pattern(request->folder, arena), script, request->folder,
                               arena_printf(arena, "%zu", request->shards), request->allowed,
                               text_join(arena, services.items, services.count, " "), NULL},
              arena);
    add_words(&words, request->command, arena);
    char *job;
    if (!file_write(script, text, strlen(text), err) || !call_slurm(words, arena, &job, err))
        return false;
    request->listener.status(
        request->listener.context,
        arena_printf(arena, "Submitted shards %s as job %s, with logs in %s", list, job, request->folder));
    return true;
}

/* Returns once none of the job's tasks is queued or running. */
static bool follow(const struct slurm_request *request, struct error *err)
{
    size_t unanswered = 0, told[2] = {0};
    for (unsigned pause_s = 1;; pause_s += pause_s < LONGEST_PAUSE_S) {
        struct arena arena = {0};
        char *output;
        bool answered = call_on_job(request, (const char *[]){"squeue", "--noheader", "--array", "--format=%T", NULL},
                                    &arena, &output, err);
        size_t now[2] = {0}; /* running, and waiting */
        for (char **state = text_split(&arena, output, "\n", NULL); *state; state++)
            now[text_equal(*state, "PENDING")]++;
        if (answered && now[0] + now[1] > 0 && memcmp(now, told, sizeof now) != 0)
            request->listener.status(request->listener.context,
                                     arena_printf(&arena, "Shards: %zu running, %zu waiting", now[0], now[1]));
        memcpy(told, now, sizeof now);
        arena_release(&arena);
        if (answered && now[0] + now[1] == 0)
            return true;
        /* A busy Slurm controller times out now and then; one that never answered is not there. */
        unanswered = answered ? 0 : unanswered + 1;
        if (unanswered == MAX_UNANSWERED_POLLS || (!answered && pause_s == 1) || !interrupt_sleep(pause_s, err))
            return false;
    }
}

static void cancel(const struct slurm_request *request, struct arena *arena)
{
    struct error err;
    char *output;
    interrupt_hold(true);
    if (call_on_job(request, (const char *[]){"scancel", NULL}, arena, &output, &err))
        request->listener.status(request->listener.context, "Cancelled the job; its tasks restore their hosts");
    else
        request->listener.warning(request->listener.context, err.message);
    interrupt_hold(false);
}

/* The name holds all that makes one set of shards unfit for another run, so that the same command finds them again. */
static bool name_job(struct slurm_request *request, struct arena *arena, struct error *err)
{
    const char *identity,
        *pins = arena_printf(arena, "%s %zu %zu", request->db, request->shards, request->matrix->rounds);
    if (!matrix_identity(request->matrix, pins, arena, &identity, err))
        return false;
    request->name = arena_printf(arena, "perfexp-%.12s", identity);
    request->folder = arena_printf(arena, "%s.slurm-%.12s", request->db, identity);
    return true;
}

static bool merge_shards(const struct slurm_request *request, struct arena *arena, struct run_outcome *outcome,
                         struct error *err)
{
    const char **files = ARENA_NEW(arena, const char *, request->shards);
    for (size_t i = 0; i < request->shards; i++)
        files[i] = shard_file(request, i + 1, arena);
    struct merge_result merged;
    if (!store_merge(request->db, files, request->shards, arena, &merged, err))
        return false;
    *outcome = (struct run_outcome){.run = merged.run, .failed = merged.totals.failed, .finished = merged.finished};
    if (merged.finished)
        file_remove_tree(request->folder);
    return merged.finished || error_set(err, "the shards in %s do not make a whole run", request->folder);
}

bool slurm_run(struct slurm_request *request, struct run_outcome *outcome, struct error *err)
{
    struct arena arena = {0};
    struct shard_state *shards = ARENA_NEW(&arena, struct shard_state, request->shards);
    const char *list = "";
    bool ok = secrets_check(request->matrix, err) && name_job(request, &arena, err) && follow(request, err) &&
              file_make_folders(request->folder, err);
    while (ok && (ok = find_unfinished(request, shards, &arena, &list, err)) && *list)
        ok = submit(request, list, &arena, err) && follow(request, err);
    if (!ok && err->kind == ERROR_INTERRUPTED)
        cancel(request, &arena);
    ok = ok && merge_shards(request, &arena, outcome, err);
    arena_release(&arena);
    return ok;
}

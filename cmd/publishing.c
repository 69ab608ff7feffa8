#include "cmd/publishing.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "cmd/reproduction.h"

const struct flag public_flags[] = {
    {.name = "public",
     .help = "Leave out host names, addresses, user names, paths, boot ids and the kernel's command line."},
    {0},
};

struct writeup publishing_writeup(const struct invocation *call, const struct source *source)
{
    struct writeup writeup = {
        .arena = call->arena,
        .analyses = &source->analyses,
        .record = source->record,
        .commands = reproduction_commands(call, source->record),
        .pair = flag_value(call, "pair", NULL),
        .x = flag_value(call, "x", NULL),
        .by = flag_value(call, "by", NULL),
    };
    writeup.orders = flag_values(call, "order", &writeup.order_count);
    writeup.cells = flag_values(call, "cell", &writeup.cell_count);
    return writeup;
}

bool publishing_all_metrics(const struct source *source, bool secondary, const struct analyses **out, struct error *err)
{
    *out = &source->analyses;
    if (source->analyses.metric_count > 1 || source->record->metric_count < 2 || !source->analyses.parts[0].trials)
        return true;
    struct analyses *all = ARENA_NEW(source->call->arena, struct analyses, 1);
    *out = all;
    return source_analyse_all(source, secondary, all, err);
}

bool publishing_check_target(const struct invocation *call, const char *path, struct error *err)
{
    struct stat target;
    if (!path || stat(path, &target) != 0 || !S_ISREG(target.st_mode))
        return true;
    const char *operand = source_operand(call), *colon = operand ? strrchr(operand, ':') : NULL;
    const char *database = colon ? arena_copy(call->arena, operand, (size_t)(colon - operand)) : NULL;
    if (file_same(operand, path) || file_same(database, path) || file_same(flag_db(call), path))
        return error_input(err, "'%s' holds measurements, and would be overwritten; give -o another name", path);
    return true;
}

bool publishing_choose_format(struct arena *arena, const char *path, struct page_request *request, struct error *err)
{
    static const struct {
        const char *extension;
        const struct document_format *format;
    } kinds[] = {{".html", &document_html},
                 {".htm", &document_html},
                 {".md", &document_markdown},
                 {".markdown", &document_markdown}};
    const char *name = basename(path), *extension = strrchr(name, '.');
    request->format = &document_html;
    for (size_t i = 0; extension && i < COUNT_OF(kinds); i++) {
        if (strcasecmp(extension, kinds[i].extension) == 0) {
            request->format = kinds[i].format;
            request->stem = arena_copy(arena, name, (size_t)(extension - name));
            return true;
        }
    }
    return !extension || error_input(err, "a report is HTML or Markdown, so '%s' should end in .html or .md", path);
}

/* No file is replaced until all are written, or a report could be left with the charts of another. */
bool publishing_write_files(struct arena *arena, const char *path, const struct page_file *files, size_t count,
                            struct error *err)
{
    struct output *outputs = ARENA_NEW(arena, struct output, count);
    int folder_length = (int)(basename(path) - path);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *target = files[i].name ? arena_printf(arena, "%.*s%s", folder_length, path, files[i].name) : path;
        ok = output_open(&outputs[i], target, err);
        if (ok && (fwrite(files[i].text, 1, files[i].length, outputs[i].stream) < files[i].length ||
                   fflush(outputs[i].stream)))
            ok = error_set(err, "cannot write '%s': %s", target, strerror(errno));
    }
    for (size_t i = 0; i < count; i++) {
        ok = ok && output_commit(&outputs[i], err);
        output_abandon(&outputs[i]);
    }
    return ok;
}

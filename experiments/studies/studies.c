#include "experiments/studies/studies.h"

#include <stdlib.h>

#include "base/embedded.h"
#include "base/text.h"

#define FOLDER "experiments/studies/"
#define SUFFIX ".yaml"

extern const struct embedded_file studies_files[];

static int by_rank(const void *left, const void *right)
{
    const struct study *a = left, *b = right;
    int order = text_equal(b->name, DEFAULT_STUDY) - text_equal(a->name, DEFAULT_STUDY);
    return order ? order : strcmp(a->name, b->name);
}

struct study *studies_all(struct arena *arena, size_t *count)
{
    struct study *studies = NULL;
    *count = 0;
    for (const struct embedded_file *file = studies_files; file->path; file++) {
        if (!text_ends(file->path, SUFFIX))
            continue;
        const char *name = arena_copy(arena, file->path + strlen(FOLDER), strlen(file->path) - strlen(FOLDER SUFFIX));
        *ARENA_PUSH(arena, studies, *count) = (struct study){name, file->text};
    }
    assert(studies);
    qsort(studies, *count, sizeof *studies, by_rank);
    return studies;
}

static void add_host(struct buffer *text, const char *lead, const char *host)
{
    buffer_printf(text, "%s{ssh: ", lead);
    node_write(text, &(struct node){.text = host}, false); /* a JSON string is a YAML one too */
    buffer_add_text(text, "}\n");
}

const char *study_on_hosts(const struct study *study, const char *server, const struct node *services,
                           const char *const *clients, size_t client_count, struct arena *arena)
{
    const char *line = strstr(study->text, "\ntestbed:");
    assert(line);
    struct buffer text = {0};
    buffer_add(&text, study->text, (size_t)(line - study->text));
    add_host(&text, "\ntestbed:\n  server: ", server);
    for (size_t i = 0; i < node_count(services); i++)
        add_host(&text, arena_printf(arena, "%s    %s: ", i ? "" : "  services:\n", services->items[i]->key),
                 services->items[i]->text);
    if (client_count > 1)
        buffer_add_text(&text, "  clients:\n");
    for (size_t i = 0; i < client_count; i++)
        add_host(&text, client_count > 1 ? "    - " : "  client: ", clients[i]);
    buffer_add_text(&text,
                    "  # Consent to installing a missing compiler or tuning tool. Add `reboot` for reboots, and\n"
                    "  # `insecure` for settings that lower security.\n"
                    "  allow: [install]");
    buffer_add_text(&text, strchrnul(line + 1, '\n'));
    return buffer_finish(&text, arena);
}

#include "experiments/production/readme.h"

#include <inttypes.h>

#include "base/text.h"
#include "experiments/production/wrapping.h"

static void add_paragraphs(struct buffer *out, struct word_list sentences)
{
    for (size_t i = 0; i < sentences.count; i++) {
        buffer_add_char(out, '\n');
        wrapping_add(out, "", sentences.items[i]);
    }
}

static void add_settings(const struct config_export *self, bool written, struct buffer *out)
{
    const char *title = written ? "\n\nIN THIS FOLDER\n" : "\n\nLEFT FOR YOU TO DO\n";
    for (size_t i = 0; i < self->settings.count; i++) {
        const struct cell_setting *setting = &self->settings.items[i];
        if (written != (setting->written_to != NULL))
            continue;
        buffer_printf(out, "%s\n", title);
        title = "";
        wrapping_add(out, "", arena_printf(self->arena, "%s: %s", setting->name, setting->value));
        wrapping_add(out, "    ",
                     written ? arena_printf(self->arena, "In %s.", setting->written_to)
                             : arena_printf(self->arena, "Left out: %s.", export_why_left_out(self, setting)));
        for (size_t r = 0; r < setting->remarks.count; r++)
            wrapping_add(out, "    ", setting->remarks.items[r]);
    }
}

void readme_add(struct config_export *self, const struct config_format *format)
{
    struct arena *arena = self->arena;
    const struct export_request *request = self->request;
    struct buffer out = {0};
    wrapping_add(&out, "",
                 arena_printf(arena,
                              "The settings of the %s's host in the cell %s of %s, written by perfexp. A gain is that "
                              "of a whole change, which may have several settings.",
                              request->role, request->cell_name, request->writeup->analyses->data->title));
    add_paragraphs(&out, self->overview);
    buffer_printf(&out, "\n\nINSTALLING\n\n%s", format->instructions);
    if (self->programs.count)
        buffer_printf(&out, "\nThe host needs these programs: %s.\n",
                      text_join(arena, self->programs.texts, self->programs.count, ", "));
    buffer_add_text(&out, "\nAfter the reboot, this reads every tuning back:\n\n");
    buffer_printf(&out, "    perfexp verify %" PRId64 " --cell %s --host %s --testbed FILE\n",
                  request->writeup->record->run, shell_quote(arena, request->cell_name), request->role);
    add_settings(self, true, &out);
    add_settings(self, false, &out);
    if (self->notes.count)
        buffer_add_text(&out, "\n\nALSO\n");
    add_paragraphs(&out, self->notes);
    folder_add(&self->folder, README_NAME, 0644, &out);
}

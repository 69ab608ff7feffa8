#include "cmd/stored_matrix.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "experiments/dataset/origin.h"
#include "experiments/production/settings.h"
#include "experiments/report/selection.h"
#include "experiments/run/stored_run.h"
#include "experiments/validate/validate.h"
#include "remote/testbeds/testbed.h"

bool stored_matrix_refuse_masked(const struct store_run *run, struct error *err)
{
    return error_input(err,
                       "the value of a secret was also text of the matrix of run %" PRId64 ", and was stored as ***, "
                       "so the settings would be wrong; give the secret another value, and run the matrix again",
                       run->id);
}

bool stored_matrix_read(const struct store_run *run, const char *cell_name, struct arena *arena,
                        const struct matrix **matrix, struct cell *cell, struct error *err)
{
    if (!run->matrix_text)
        return error_input(err, "run %" PRId64 " was imported, so it has no matrix to take settings from", run->id);
    struct matrix_request request = stored_run_matrix_request(run, validate_rows());
    struct problems problems = {.arena = arena};
    *matrix = matrix_read(&request, &problems);
    bool masked = strstr(run->matrix_text, "***") != NULL;
    if (problems.count && masked)
        return stored_matrix_refuse_masked(run, err);
    if (problems.count)
        return error_input(err, "the matrix of run %" PRId64 " cannot be read here:\n%s", run->id,
                           problems_text(&problems));
    return cell_parse(*matrix, cell_name, cell, err) ||
           (masked && (*matrix)->secret_count && stored_matrix_refuse_masked(run, err));
}

bool stored_matrix_role(const struct roles *roles, const char *typed, struct arena *arena, const struct role **role,
                        struct error *err)
{
    *role = roles_find(roles, testbed_client_number(typed) ? "client" : typed);
    return *role || error_input(err, "--host cannot be '%s'; give one of: %s", typed, roles_names(roles, arena));
}

static bool find_cell(const struct invocation *call, struct stored_cell *self, struct error *err)
{
    const struct record *record = self->source.record;
    if (!record->run)
        return error_input(err, "'%s' holds numbers but no settings; give a run", record->source);
    struct writeup writeup = {.arena = call->arena, .analyses = &self->source.analyses, .record = record};
    struct selection selection;
    int64_t id;
    if (!selection_parse(&writeup, flag_value(call, "cell", SELECTION_RECOMMENDED), &selection, err) ||
        !origin_find_run(source_operand(call), flag_db(call), &self->store, &id, err) ||
        !store_get_run(self->store, record->run, call->arena, &self->run, err))
        return false;
    self->name = selection.name;
    if (!stored_matrix_read(&self->run, self->name, call->arena, &self->matrix, &self->cell, err))
        return false;
    self->roles = roles_of(matrix_resolve(self->matrix, &self->cell, call->arena), 1, call->arena);
    return true;
}

bool stored_cell_open(const struct invocation *call, struct stored_cell *self, struct error *err)
{
    *self = (struct stored_cell){0};
    if (!source_open(call, source_operand(call), &self->source, err))
        return false;
    if (find_cell(call, self, err))
        return true;
    stored_cell_close(self);
    return false;
}

bool stored_cell_check(const struct stored_cell *self, const char *role, struct arena *arena, struct error *err)
{
    struct cell_settings settings = cell_settings_of(self->matrix, &self->cell, role, arena);
    for (size_t i = 0; self->matrix->secret_count && i < settings.count; i++) {
        const struct cell_setting *each = &settings.items[i];
        if (each->sort != SETTING_OTHER && (strstr(each->name, "***") || strstr(each->asked, "***")))
            return stored_matrix_refuse_masked(&self->run, err);
    }
    return true;
}

void stored_cell_close(struct stored_cell *self)
{
    store_close(self->store);
    source_close(&self->source);
}

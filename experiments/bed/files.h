/* A role's `files`: keeping its FILES_DIR as the cell wants it. */
#ifndef EXPERIMENTS_BED_FILES_H
#define EXPERIMENTS_BED_FILES_H

#include "experiments/bed/certificate.h"
#include "experiments/bed/local_files.h"
#include "experiments/design/design.h"
#include "experiments/roles/deployment.h"

/* The row of one file, and the check of the mapping that names them. */
extern const struct schema files_row;
void files_check_names(const struct node *files, struct problems *problems);
/* Checks a role's FILES: each has one origin, and `expand` names only VARIABLES. */
void files_check(const struct node *files, const struct variables *variables, struct problems *problems);
/* Notes what the plan's local files hold now, since a trial may first need one hours later. */
bool files_pin(const struct plan *plan, struct local_files *local, struct error *err);

/* The node that names the local file or folder of FILE, an item of `files`; NULL if it has `text`. */
const struct node *files_local_path(const struct node *file);
/* Adds FILE's content to OUT, with those of its `expand` filled in that are among VARIABLES. A script's MODE gets the
 * bits to run it. */
bool files_render(const struct node *file, const struct variables *variables, struct buffer *out, unsigned *mode,
                  struct error *err);

/* The names that a role which gets a certificate has it under. */
#define FILES_CERT ".perfexp-cert.pem"
#define FILES_KEY ".perfexp-key.pem"
/* The role's `files` together with those that perfexp adds: the load's, and CERTIFICATE unless that is NULL. */
const struct node *files_of_role(const struct role *role, const struct certificate *certificate, struct arena *arena);

/* What the FILES_DIR of each role on one host holds, so that a trial sends only what differs. Zero is nothing. */
struct placed_files {
    struct placed_folder *folders;
    size_t count;
    struct arena arena;
};
bool files_place(struct placed_files *placed, const struct deployment *deployment, struct local_files *local,
                 struct error *err);
/* Frees it. The next trial sends everything. */
void files_forget(struct placed_files *placed);

#endif

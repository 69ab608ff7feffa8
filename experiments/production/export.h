/* A cell's settings for one host, written so that they last. A format is one file under formats/ and one row. */
#ifndef EXPERIMENTS_PRODUCTION_EXPORT_H
#define EXPERIMENTS_PRODUCTION_EXPORT_H

#include "base/names.h"
#include "experiments/production/folder.h"
#include "experiments/production/settings.h"
#include "experiments/report/writeup.h"

/* ROW(NAME) stands for config_format_NAME. */
#define CONFIG_FORMATS(ROW) ROW(files) ROW(tuned) ROW(ansible)

struct export_request {
    const struct writeup *writeup; /* of the run; its arena gets everything */
    const struct matrix *matrix;
    struct cell cell;
    const char *cell_name, *role; /* the role is one that the cell has */
    const char *format;
    /* Fails, with the cause, unless a local file or folder is still what the run measured. */
    bool (*check_file)(void *context, const char *path, struct error *err);
    void *context;
};

struct config_export {
    struct arena *arena;
    const struct export_request *request;
    struct cell_settings settings;
    struct names programs;     /* that the host needs */
    struct word_list overview; /* sentences on the cell as a whole */
    struct word_list notes;    /* on what is not this host's, or still to be done */
    struct folder folder;
};

struct config_format {
    const char *name;
    const char *instructions; /* for the folder's README */
    /* Adds files to the folder, and sets `written_to` in each setting that they hold. */
    void (*write)(struct config_export *self);
};

/* Touches no file but those that the cell's `files` name. */
void export_make(const struct export_request *request, struct config_export *self);
/* Why a setting with no `written_to` has none. */
const char *export_why_left_out(const struct config_export *self, const struct cell_setting *setting);

/* ---- For the formats ---- */

/* Adds TEXT as lines of comment that start with #, whatever it holds. */
void export_comment(struct buffer *out, const char *text);
/* The comment that opens a file. */
void export_heading(const struct config_export *self, struct buffer *out);
/* The comment that goes before a setting, which is thereby taken to be in the file PATH. */
void export_claim(struct cell_setting *setting, const char *path, struct buffer *out);
/* Its first declaration, if it is a tuning that has one in that form; else NULL. */
const struct tuning_declaration *export_declared(const struct cell_setting *setting, enum tuning_form form);

#endif

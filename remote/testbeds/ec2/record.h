/* This machine's memory of a launch: a private folder under $XDG_STATE_HOME/perfexp/ec2 with one file for each field.
 * Whoever uses or removes the launch holds a lock on it, which ends with the process. It never holds AWS keys. */
#ifndef REMOTE_TESTBEDS_EC2_RECORD_H
#define REMOTE_TESTBEDS_EC2_RECORD_H

#include "remote/host/facts.h"

struct ec2_record {
    struct arena *arena;
    const char *id, *folder;
    bool held;
    int lock;
};

/* Sixteen random hexadecimal digits. */
const char *ec2_random_id(struct arena *arena);
/* The id that tells this user's launches from others' in the same account. It is made on first use. */
bool ec2_owner(struct arena *arena, const char **owner, struct error *err);

/* Every record, none of them held. */
bool ec2_records(struct arena *arena, struct ec2_record **records, size_t *count, struct error *err);
/* A new record, held, which appears with all its FIELDS or not at all. */
bool ec2_record_create(struct ec2_record *record, const struct facts *fields, struct arena *arena, struct error *err);
/* False if another holds it, or it is gone. */
bool ec2_record_hold(struct ec2_record *record);
void ec2_record_release(struct ec2_record *record);
/* Removes and releases it. */
void ec2_record_drop(struct ec2_record *record);

const char *ec2_record_path(const struct ec2_record *record, const char *field);
/* NULL if it is missing or empty. */
const char *ec2_record_get(const struct ec2_record *record, const char *field);
bool ec2_record_set(const struct ec2_record *record, const char *field, const char *value, struct error *err);
/* When its instances end themselves, in seconds since 1970. */
double ec2_record_deadline_s(const struct ec2_record *record);

/* Marks that something is being made now, which EC2 may not show for a while. */
void ec2_record_touch(const struct ec2_record *record);
/* Seconds since it was touched or written. */
double ec2_record_age_s(const struct ec2_record *record);

#endif

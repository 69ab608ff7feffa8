/* For a tool that prints no percentiles but logs each request: the log is turned into a histogram on the client. */
#ifndef EXPERIMENTS_LOAD_TOOLS_REQUEST_LOG_H
#define EXPERIMENTS_LOAD_TOOLS_REQUEST_LOG_H

#include "experiments/load/job.h"

/* In the client's working folder. A tool may add to the name, as for each thread. */
#define REQUEST_LOG ".perfexp-requests"

/* Gives the client's reading its histogram, and removes the log. A line's third field is its microseconds, and IS_RIGHT
 * is the awk condition that holds for a right answer. */
bool request_log_read(struct job *job, struct job_client *client, const char *is_right, struct error *err);

#endif

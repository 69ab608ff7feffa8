/* Files to a host, as its login user. Remote paths are absolute; missing folders on the way are made.
 * In a path with "/./", only those after that mark are: an upload that is under way when the journal removes its
 * folder must not bring the folder back. */
#ifndef REMOTE_HOST_FILES_H
#define REMOTE_HOST_FILES_H

#include "remote/host/host.h"

/* Any bytes. MODE is as for chmod, such as 0644. Short text costs one round trip in HOST_USER, which must be idle. */
bool host_upload(struct host *host, const void *bytes, size_t length, const char *path, unsigned mode,
                 struct error *err);
/* Streams a local file, with its permissions. */
bool host_upload_file(struct host *host, const char *local, const char *path, struct error *err);
/* Copies PATHS, relative to the local FOLDER, into the remote folder DESTINATION, with their permissions and with
 * links as links. A folder among them is made but not entered. With NULL, all of FOLDER but .git is copied. */
bool host_upload_tree(struct host *host, const char *folder, const char *const *paths, size_t count,
                      const char *destination, struct error *err);

#endif

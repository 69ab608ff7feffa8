#include "experiments/builds/download.h"

#include <curl/curl.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "experiments/builds/archive.h"
#include "experiments/matrix/digest.h"

enum {
    STALL_TIMEOUT_S = 60
};

static int stop_if_interrupted(void *err, curl_off_t total, curl_off_t done, curl_off_t to_send, curl_off_t sent)
{
    (void)total, (void)done, (void)to_send, (void)sent;
    return !interrupt_check(err);
}

static bool transfer(const char *url, FILE *stream, struct error *err)
{
    CURL *curl = curl_easy_init();
    if (!curl)
        memory_exhausted();
    char cause[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, stream);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "perfexp/" PERFEXP_VERSION);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)STALL_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_if_interrupted);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, err);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    if (code == CURLE_OK || code == CURLE_ABORTED_BY_CALLBACK)
        return code == CURLE_OK;
    return error_set(err,
                     "cannot download it: %s; check the url, or fetch the archive yourself and name it with file://",
                     *cause ? cause : curl_easy_strerror(code));
}

static bool fetch_into(struct arena *arena, const char *url, const char *sha256, const char *partial, struct error *err)
{
    FILE *stream = fopen(partial, "wbe");
    if (!stream)
        return error_set(err, "cannot write '%s': %s", partial, strerror(errno));
    bool ok = transfer(url, stream, err);
    if (fclose(stream) != 0 && ok)
        return error_set(err, "cannot write '%s': %s", partial, strerror(errno));
    const char *found;
    if (!ok || !digest_file(arena, partial, &found, err))
        return false;
    if (!text_equal(found, sha256))
        return error_input(err,
                           "wrong checksum: its sha256 is %s, not %s; correct the url, or if you trust this "
                           "archive, the sha256",
                           found, sha256);
    return archive_check(partial, err);
}

/* For messages: without a password or a signed query. */
static const char *public_part(struct arena *arena, const char *url)
{
    const char *host = strstr(url, "://") + strlen("://");
    const char *at = memrchr(host, '@', strcspn(host, "/")), *rest = at ? at + 1 : host;
    return arena_printf(arena, "%.*s%.*s", (int)(host - url), url, (int)strcspn(rest, "?"), rest);
}

bool download_archive(struct arena *arena, const char *url, const char *sha256, const char **path, struct error *err)
{
    const char *folder, *found;
    if (!file_cache_folder(arena, "sources", &folder, err))
        return false;
    *path = arena_printf(arena, "%s/%s", folder, sha256);
    if (digest_file(arena, *path, &found, err) && text_equal(found, sha256))
        return true;
    const char *partial = arena_printf(arena, "%s.%d", *path, (int)getpid());
    bool ok = fetch_into(arena, url, sha256, partial, err) &&
              (rename(partial, *path) == 0 || error_set(err, "cannot write '%s': %s", *path, strerror(errno)));
    unlink(partial);
    return ok || error_wrap(err, "the source %s", public_part(arena, url));
}

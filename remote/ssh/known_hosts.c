#include "remote/ssh/known_hosts.h"

#include <libssh2.h>
#include <unistd.h>

#include "base/child.h"
#include "base/text.h"

enum {
    LOOKUP_TIMEOUT_S = 30
};

struct known_key {
    const char *file;   /* NULL for a key that the test bed made */
    const char *marker; /* "@revoked", "@cert-authority" or NULL */
    const char *type;
    struct wire blob;
};

/* Best first. libssh2 1.10 must not be given an algorithm that it lacks: it drops one with an overlapping memcpy. */
static const struct {
    const char *type, *algorithms;
} key_types[] = {
    {"ssh-ed25519", "ssh-ed25519"},
    {"ecdsa-sha2-nistp256", "ecdsa-sha2-nistp256"},
    {"ecdsa-sha2-nistp384", "ecdsa-sha2-nistp384"},
    {"ecdsa-sha2-nistp521", "ecdsa-sha2-nistp521"},
#if LIBSSH2_VERSION_NUM >= 0x010b00
    {"ssh-rsa", "rsa-sha2-512,rsa-sha2-256"},
#endif
    {"ssh-rsa", "ssh-rsa"},
};

static void add_key(struct known_hosts *known, const char *file, const char *marker, struct wire blob)
{
    struct known_key key = {.file = file, .marker = marker, .type = ssh_key_type(known->arena, blob), .blob = blob};
    *ARENA_PUSH(known->arena, known->keys, known->count) = key;
}

static bool load_file(struct known_hosts *known, const char *keygen, const char *file, struct error *err)
{
    struct buffer out = {0};
    int status; /* 1 only means that the host is not there */
    bool ok = child_run((const char *[]){keygen, "-F", known->target->known_as, "-f", file, NULL}, LOOKUP_TIMEOUT_S,
                        &out, &status, err);
    for (char **line = text_split(known->arena, buffer_text(&out), "\n", NULL); *line; line++) {
        size_t count;
        char **words = text_split(known->arena, *line, " \t\r", &count);
        size_t names = count && *words[0] == '@';
        if (count >= names + 3 && *words[0] != '#')
            add_key(known, file, names ? words[0] : NULL, wire_from_base64(known->arena, words[names + 2]));
    }
    buffer_release(&out);
    return ok;
}

bool known_hosts_load(struct known_hosts *known, struct arena *arena, const struct ssh_target *target,
                      struct error *err)
{
    *known = (struct known_hosts){.target = target, .arena = arena};
    if (target->host_key.length) {
        add_key(known, NULL, NULL, target->host_key);
        return true;
    }
    const char *keygen;
    if (!child_find(arena, "ssh-keygen", "openssh-client", &keygen, err))
        return false;
    for (size_t i = 0; i < target->known_hosts.count; i++) {
        const char *file = target->known_hosts.items[i];
        if (access(file, R_OK) == 0 && !load_file(known, keygen, file, err))
            return false;
    }
    return true;
}

/* A NULL TYPE or BLOB matches any. */
static const struct known_key *find(const struct known_hosts *known, const char *marker, const char *type,
                                    const struct wire *blob)
{
    for (const struct known_key *key = known->keys; known->count && key < known->keys + known->count; key++)
        if (text_equal(key->marker, marker) && (!type || text_equal(key->type, type)) &&
            (!blob || wire_equal(key->blob, *blob)))
            return key;
    return NULL;
}

const char *known_hosts_algorithms(const struct known_hosts *known)
{
    struct buffer first = {0}, last = {0};
    for (size_t i = 0; i < COUNT_OF(key_types); i++)
        buffer_printf(find(known, NULL, key_types[i].type, NULL) ? &first : &last, ",%s", key_types[i].algorithms);
    buffer_add_text(&first, buffer_text(&last));
    buffer_release(&last);
    return buffer_finish(&first, known->arena) + 1;
}

static bool explain_changed(const struct known_hosts *known, const struct known_key *old, const char *shown,
                            struct error *err)
{
    struct arena *arena = known->arena;
    if (!old->file)
        return error_set(err, "its host key is %s, not the one that perfexp gave it", shown);
    return error_set(err,
                     "its host key has changed: it is now %s, and %s has %s. Someone may be intercepting the "
                     "connection; if the host was only rebuilt, run: ssh-keygen -R %s -f %s && %s true",
                     shown, old->file, ssh_key_fingerprint(arena, old->blob),
                     shell_quote(arena, known->target->known_as), shell_quote(arena, old->file),
                     ssh_target_command(known->target, arena, ""));
}

static bool explain_unknown(const struct known_hosts *known, const char *type, const char *shown, struct error *err)
{
    const struct ssh_target *target = known->target;
    const char *file = target->known_hosts.count ? target->known_hosts.items[0] : "none";
    const struct known_key *other = find(known, NULL, NULL, NULL);
    const struct known_key *authority = find(known, "@cert-authority", NULL, NULL);
    /* ssh can check the key that is known, and the host then proves that the others are its own. */
    if (other)
        return error_set(err,
                         "%s has only its %s key, which it did not offer in a form that libssh2 can check; learn its "
                         "other keys with: %s sleep 1",
                         other->file, other->type, ssh_target_command(target, known->arena, " -o UpdateHostKeys=yes"));
    if (authority)
        error_fill(err, ERROR_FAILED, "%s trusts it by a certificate, which libssh2 cannot check", authority->file);
    else
        error_fill(err, ERROR_FAILED, "its host key is not in %s", file);
    if (text_equal(file, "/dev/null") || text_equal(file, "none"))
        return error_cure(err,
                          "perfexp always checks host keys, so give this host 'known_hosts: FILE' in the test bed");
    const char *extra = authority ? arena_printf(known->arena, " -o HostKeyAlgorithms=%s", type) : "";
    return error_cure(err, "if its key should be %s, accept it with: %s true", shown,
                      ssh_target_command(target, known->arena, extra));
}

bool known_hosts_check(const struct known_hosts *known, struct wire shown, struct error *err)
{
    const char *type = ssh_key_type(known->arena, shown), *fingerprint = ssh_key_fingerprint(known->arena, shown);
    const struct known_key *revoked = find(known, "@revoked", NULL, &shown);
    if (revoked)
        return error_set(err, "its host key %s is revoked in %s; give the host a new key", fingerprint, revoked->file);
    if (find(known, NULL, NULL, &shown))
        return true;
    const struct known_key *old = find(known, NULL, known->target->host_key.length ? NULL : type, NULL);
    return old ? explain_changed(known, old, fingerprint, err) : explain_unknown(known, type, fingerprint, err);
}

#include "remote/testbeds/ec2/credentials.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum {
    MAX_FILE_BYTES = 4 * 1024 * 1024
};

/* NULL if it is unset or blank. */
static const char *variable(const char *name, struct arena *arena)
{
    const char *value = getenv(name);
    value = text_trim(arena_text(arena, value ? value : ""));
    return *value ? value : NULL;
}

static void take_setting(struct ec2_credentials *found, char *line)
{
    char *equals = strchr(line, '=');
    if (!equals)
        return;
    *equals = '\0';
    const char *name = text_trim(line), *value = text_trim(equals + 1);
    if (*value && strcasecmp(name, "aws_access_key_id") == 0)
        found->key = value;
    else if (*value && strcasecmp(name, "aws_secret_access_key") == 0)
        found->secret = value;
    else if (*value && strcasecmp(name, "aws_session_token") == 0)
        found->token = value;
}

/* A file that is not there has no keys. */
static bool read_section(struct ec2_credentials *found, const char *path, const char *section, struct arena *arena,
                         struct error *err)
{
    struct buffer file = {0};
    bool ok = access(path, F_OK) != 0 || file_read(path, MAX_FILE_BYTES, &file, err);
    const char *text = buffer_finish(&file, arena), *byte_order_mark = "\xef\xbb\xbf";
    text += text_starts(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    bool inside = false;
    for (char **lines = text_split(arena, text, "\r\n", NULL); ok && *lines; lines++) {
        char *line = text_trim(*lines);
        if (*line == '[') {
            line[strcspn(line, "]")] = '\0';
            inside = text_equal(text_trim(line + 1), section);
        } else if (inside) {
            take_setting(found, line);
        }
    }
    return ok;
}

static const char *file_named_by(const char *name, const char *usual, struct arena *arena)
{
    const char *path = variable(name, arena);
    return file_beside(arena, NULL, path ? path : usual);
}

static bool read_profile(struct ec2_credentials *found, const char *profile, struct arena *arena, struct error *err)
{
    const char *credentials = file_named_by("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", arena);
    const char *config = file_named_by("AWS_CONFIG_FILE", "~/.aws/config", arena);
    const char *section = text_equal(profile, "default") ? profile : arena_printf(arena, "profile %s", profile);
    *found = (struct ec2_credentials){.profile = profile};
    if (!read_section(found, credentials, profile, arena, err) ||
        (!found->key && !read_section(found, config, section, arena, err)))
        return false;
    return (found->key && found->secret) ||
           error_input(err,
                       "there are no AWS keys for the profile '%s' in %s or %s; put them there, or set "
                       "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, which for SSO or a role is done by: "
                       "eval \"$(aws configure export-credentials --format env)\"",
                       profile, credentials, config);
}

bool ec2_credentials_find(struct ec2_credentials *found, const char *profile, struct arena *arena, struct error *err)
{
    *found = (struct ec2_credentials){.key = variable("AWS_ACCESS_KEY_ID", arena),
                                      .secret = variable("AWS_SECRET_ACCESS_KEY", arena),
                                      .token = variable("AWS_SESSION_TOKEN", arena)};
    if (profile || (!found->key && !found->secret)) {
        profile = profile ? profile : variable("AWS_PROFILE", arena);
        return read_profile(found, profile ? profile : "default", arena, err);
    }
    if (!found->key || !found->secret)
        return error_input(err, "only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set; set both or neither");
    return !(strpbrk(found->key, "\r\n") || (found->token && strpbrk(found->token, "\r\n"))) ||
           error_input(err, "AWS_ACCESS_KEY_ID or AWS_SESSION_TOKEN holds a line end; set each to its value alone");
}

const char *ec2_credentials_mask(const struct ec2_credentials *credentials, const char *text, struct arena *arena)
{
    const char *secrets[] = {credentials->token, credentials->secret, credentials->key};
    for (size_t i = 0; i < COUNT_OF(secrets); i++) {
        struct buffer masked = {0};
        for (const char *hit; secrets[i] && (hit = strstr(text, secrets[i])); text = hit + strlen(secrets[i]))
            buffer_printf(&masked, "%.*s***", (int)(hit - text), text);
        buffer_add_text(&masked, text);
        text = buffer_finish(&masked, arena);
    }
    return text;
}

#include "remote/testbeds/ec2/api.h"

#include <curl/curl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/percent.h"
#include "base/seam.h"
#include "base/text.h"
#include "base/units.h"
#include "remote/testbeds/ec2/options.h"
#include "remote/testbeds/ec2/xml.h"

enum {
    MAX_TRIES = 9,
    MAX_PAUSE_S = 20,
    CONNECT_TIMEOUT_S = 10,
    REQUEST_TIMEOUT_S = 60,
    MAX_REPLY_BYTES = 256 * 1024 * 1024,
};

static const struct {
    const char *code, *cure;
} cures[] = {
    {"AuthFailure", "check the AWS keys, and this machine's clock"},
    {"SignatureDoesNotMatch", "check the AWS secret key"},
    {"RequestExpired", "renew the AWS credentials, and check this machine's clock"},
    {"UnauthorizedOperation", "give these credentials the policy in perfexp's docs/ec2.md"},
    {"InsufficientInstanceCapacity", "try later, or another zone or instance type"},
    {"Unsupported", "try another zone or instance type"},
    {"VcpuLimitExceeded", "ask AWS for a higher quota, or use fewer or smaller instances"},
};

double ec2_paced_s(double seconds)
{
    const char *text = seam_value("PERFEXP_TEST_EC2_PACE");
    double pace;
    return text && units_parse_number(text, &pace) ? seconds * pace : seconds;
}

static bool is_loopback_url(const char *url)
{
    static const char start[] = "http://127.0.0.1:";
    return url && text_starts(url, start) && !url[strlen(start) + strspn(url + strlen(start), "0123456789/")];
}

static bool choose_url(struct ec2_api *api, struct error *err)
{
    const char *url = getenv("AWS_ENDPOINT_URL_EC2");
    if (!url || !*url)
        url = getenv("AWS_ENDPOINT_URL");
    if (SEAMS_BUILT && !is_loopback_url(url))
        return error_input(err, "this is a test build, which reaches no cloud; set AWS_ENDPOINT_URL_EC2 to a mock at "
                                "http://127.0.0.1:PORT, or use a release build");
    api->url = url && *url ? url
                           : arena_printf(api->arena, "https://ec2.%s.amazonaws.com%s/", api->region,
                                          text_starts(api->region, "cn-") ? ".cn" : "");
    return true;
}

static size_t keep_reply(char *bytes, size_t size, size_t count, void *context)
{
    struct buffer *reply = context;
    buffer_add(reply, bytes, size * count);
    return reply->length > MAX_REPLY_BYTES ? 0 : size * count;
}

static int stop_if_interrupted(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)context, (void)to_get, (void)got, (void)to_send, (void)sent;
    struct error ignored;
    return !interrupt_check(&ignored);
}

/* libcurl before 8.14 signs queries, paths and some headers wrongly. A POST to / with only the token avoids that. */
bool ec2_api_open(struct ec2_api *api, const char *region, const char *profile, struct arena *arena, struct error *err)
{
    *api = (struct ec2_api){.arena = arena, .region = region, .jitter = {(uint64_t)getpid()}};
    if (!ec2_is_region(region))
        return error_input(err, "'%s' is not a region; write one such as us-east-1", region);
    if (!choose_url(api, err) || !ec2_credentials_find(&api->credentials, profile, arena, err))
        return false;
    const char *token = api->credentials.token;
    CURL *curl = api->curl = curl_easy_init();
    if (token)
        api->headers = curl_slist_append(NULL, arena_printf(arena, "X-Amz-Security-Token: %s", token));
    if (!curl || (token && !api->headers))
        memory_exhausted();
    curl_easy_setopt(curl, CURLOPT_URL, api->url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, api->headers);
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, arena_printf(arena, "aws:amz:%s:ec2", region));
    curl_easy_setopt(curl, CURLOPT_USERNAME, api->credentials.key);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, api->credentials.secret);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "perfexp/" PERFEXP_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)REQUEST_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_if_interrupted);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (is_loopback_url(api->url))
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    return true;
}

void ec2_api_close(struct ec2_api *api)
{
    curl_easy_cleanup(api->curl);
    curl_slist_free_all(api->headers);
    *api = (struct ec2_api){0};
}

void ec2_set(struct ec2_api *api, struct ec2_request *request, const char *name, const char *value)
{
    facts_add(&request->parameters, api->arena, name, value);
}

void ec2_filter(struct ec2_api *api, struct ec2_request *request, const char *name, const char *value)
{
    size_t number = 1;
    while (facts_get(&request->parameters, arena_printf(api->arena, "Filter.%zu.Name", number)))
        number++;
    ec2_set(api, request, arena_printf(api->arena, "Filter.%zu.Name", number), name);
    ec2_set(api, request, arena_printf(api->arena, "Filter.%zu.Value.1", number), value);
}

static void add_field(struct buffer *form, const char *name, const char *value)
{
    buffer_printf(form, "&%s=", name);
    percent_encode(form, value, "-_.~");
}

static const char *form_of(struct ec2_api *api, const struct ec2_request *request, const char *page)
{
    struct buffer form = {0};
    buffer_printf(&form, "Action=%s&Version=2016-11-15", request->action);
    for (size_t i = 0; i < request->parameters.count; i++)
        add_field(&form, request->parameters.items[i].name, request->parameters.items[i].value);
    if (*page)
        add_field(&form, "NextToken", page);
    return buffer_finish(&form, api->arena);
}

/* Fills ERR, and returns whether another try may help. */
static bool explain_refusal(struct ec2_api *api, const struct ec2_request *request, const char *message, long status,
                            struct error *err)
{
    const char *code = request->code;
    error_fill(err, ERROR_FAILED, "%s: %s", code, ec2_credentials_mask(&api->credentials, message, api->arena));
    for (size_t i = 0; i < COUNT_OF(cures); i++) {
        if (text_equal(code, cures[i].code)) {
            error_suffix(err, "%s", cures[i].cure);
            return false;
        }
    }
    return status >= 500 || text_equal(code, "RequestLimitExceeded") ||
           (request->names_new && (text_ends(code, ".NotFound") || text_ends(code, ".Unknown")));
}

static bool try_once(struct ec2_api *api, struct ec2_request *request, bool *may_pass, struct error *err)
{
    struct buffer text = {0};
    long status = 0;
    curl_easy_setopt(api->curl, CURLOPT_WRITEDATA, &text);
    CURLcode result = curl_easy_perform(api->curl);
    curl_easy_getinfo(api->curl, CURLINFO_RESPONSE_CODE, &status);
    const struct node *reply = result == CURLE_OK ? xml_read(&text, api->arena) : NULL;
    buffer_release(&text);

    const struct node *refusal = node_get(node_get(reply, "Errors"), "Error");
    bool answered = reply && status == 200 && text_starts(reply->key, request->action);
    request->reply = answered ? reply : NULL;
    request->code = node_text(refusal, "Code", NULL);
    if (answered || (request->code && text_equal(request->code, request->as_good)))
        return true;
    if (request->code) {
        *may_pass = explain_refusal(api, request, node_text(refusal, "Message", ""), status, err);
        return false;
    }
    *may_pass = result != CURLE_PEER_FAILED_VERIFICATION; /* a refusal, too, can be cut short */
    return result == CURLE_OK ? error_set(err, "%s gave status %ld and no reply of EC2's", api->url, status)
                              : error_set(err, "no reply from %s: %s", api->url, curl_easy_strerror(result));
}

static bool call_page(struct ec2_api *api, struct ec2_request *request, const char *page, struct error *err)
{
    curl_easy_setopt(api->curl, CURLOPT_POSTFIELDS, form_of(api, request, page));
    for (int tries = 1; interrupt_check(err); tries++) {
        bool may_pass = false;
        if (try_once(api, request, &may_pass, err))
            return true;
        if (!may_pass || tries == MAX_TRIES)
            return error_wrap(err, "EC2's %s failed in %s%s", request->action, api->region,
                              may_pass ? ", time after time" : "");
        double pause_s = fmin(ldexp(0.25, tries), MAX_PAUSE_S) * (0.5 + random_unit(&api->jitter) / 2);
        if (!interrupt_sleep(ec2_paced_s(pause_s), err))
            return false;
    }
    return false;
}

bool ec2_call(struct ec2_api *api, struct ec2_request *request, struct error *err)
{
    return call_page(api, request, "", err);
}

bool ec2_list(struct ec2_api *api, struct ec2_request *request, const char *set, const struct node **items,
              struct error *err)
{
    struct node *all = node_new(api->arena, NODE_LIST, (struct place){0});
    const char *page = "";
    *items = all;
    do {
        if (!call_page(api, request, page, err))
            return false;
        const struct node *found = node_get(request->reply, set);
        for (size_t i = 0; i < node_count(found); i++)
            node_add(api->arena, all, NULL, found->items[i]);
        page = node_text(request->reply, "nextToken", "");
    } while (*page);
    return true;
}

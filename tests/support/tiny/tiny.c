/* Stands for a user's own software: an HTTP server in one file. It answers GREETING to every request, and appends the
 * first request of each connection to the file that $REQUEST_LOG names, if any.
 *
 *     tiny PORT [STATUS | silent | die]
 */
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef GREETING
#define GREETING "hello"
#endif

enum {
    MOST = 256
};

static const char *mode = "200";
static long answered;

static void log_request(const char *request)
{
    const char *path = getenv("REQUEST_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return;
    fprintf(log, "%s\n", request);
    fclose(log);
}

/* Returns 0 once the connection is over. A request is taken to arrive whole, as it does on a local network. */
static int serve(int connection, int first)
{
    char request[65536], answer[256];
    ssize_t length = read(connection, request, sizeof request - 1);
    if (length <= 0)
        return 0;
    request[length] = '\0';
    if (first)
        log_request(request);
    if (strcmp(mode, "silent") == 0)
        return 1;
    if (strcmp(mode, "die") == 0 && answered > 50)
        abort();
    int size = snprintf(answer, sizeof answer, "HTTP/1.1 %s X\r\nContent-Length: %zu\r\n\r\n%s",
                        strcmp(mode, "die") == 0 ? "200" : mode, strlen(GREETING), GREETING);
    for (const char *at = request; (at = strstr(at, "\r\n\r\n")); at += 4, answered++)
        if (send(connection, answer, (size_t)size, MSG_NOSIGNAL) != size)
            return 0;
    return 1;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    if (argc > 2)
        mode = argv[2];
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)strtol(argv[1], NULL, 10))};
    struct pollfd sockets[MOST] = {{socket(AF_INET, SOCK_STREAM, 0), POLLIN, 0}};
    int on = 1, fresh[MOST] = {0};
    setsockopt(sockets[0].fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(sockets[0].fd, (struct sockaddr *)&address, sizeof address) != 0 || listen(sockets[0].fd, MOST) != 0) {
        perror("tiny");
        return 1;
    }
    for (nfds_t count = 1; poll(sockets, count, -1) >= 0;) {
        for (nfds_t i = count - 1; i > 0; i--) {
            if (!sockets[i].revents)
                continue;
            int open = serve(sockets[i].fd, fresh[i]);
            fresh[i] = 0;
            if (open)
                continue;
            close(sockets[i].fd);
            sockets[i] = sockets[--count];
            fresh[i] = fresh[count];
        }
        if (sockets[0].revents && count < MOST) {
            fresh[count] = 1;
            sockets[count++] = (struct pollfd){accept(sockets[0].fd, NULL, NULL), POLLIN, 0};
        }
    }
    return 1;
}

#include "tests/support/unit.h"

#include "experiments/record/redactor.h"

TEST(what_is_private_gives_way_and_the_rest_stays)
{
    static const char *const cases[][2] = {
        {"cannot reach tank7.", "cannot reach HOST-1."},
        {"tank77 and id_tank7", "tank77 and id_HOST-1"},
        {"db: {ssh: db, address: 'db'} --db x", "db: {ssh: HOST-2, address: 'HOST-2'} --db x"},
        {"--set testbed.db.ssh=db. {\"ssh\": \"db\"}", "--set testbed.db.ssh=HOST-2. {\"ssh\": \"HOST-2\"}"},
        {"ssh: connect to db, myssh: db, ssh: dbx", NULL},
        {"ssh bob@gate -p 22", "ssh HOST-2 -p 22"},
        {"db.example.com:5432", "HOST-2:5432"},
        {"10.1.2.3:80, 10.1.2.3 and 10.1.2.4.", "ADDRESS-1:80, ADDRESS-1 and ADDRESS-2."},
        {"[fd00::1]:80 fe80::2: refused", "[ADDRESS-1]:80 ADDRESS-2: refused"},
        {"link 52:54:00:ab:cd:ef", "link ADDRESS-1"},
        {"boot d4d6e399-3c32-49c6-9740-abdbee4bc4f6", "boot ID-1"},
        {"see https://git.corp/x.git.", "see URL-1."},
        {"'/home/bob/my work/a.yaml' --fast", "'PATH-1' --fast"},
        {"-I/opt/x/include -L/opt/x/lib", "-IPATH-1 -LPATH-2"},
        {"PATH=/opt/a/bin:~/bin", "PATH=PATH-1:PATH-2"},
        {"../up/a, conf/site.conf ./a/b", "PATH-1, PATH-2 PATH-3"},
        {"/home/bob/runs.db:3 and /tmp/runs.db", "runs.db:3 and PATH-1"},
        {"/dev/shm/tank7", "/dev/shm/HOST-1"},
        {"$FILES_DIR/a/b.conf \"$BUILD_DIR\"/bin/x ${D}/a/b ./bench /json", NULL},
        {"#!/bin/sh\npsql -h 127.0.0.1 | sed s/pglz/on/ 0.0.0.0:80", NULL},
        {"#!/home/bob/python #/home/bob/old", "#!PATH-1 #PATH-2"},
        {"http://$SERVER_ADDR:$PORT/api/items redis@sha256:ab12", NULL},
        {"/sys/kernel/mm/x net.core.somaxconn 6.1.0-13 12:30:45 std::add 5 req/s HTTP/1.1", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct arena arena = {0};
        struct redactor *redactor = redactor_new(&arena);
        redactor_add(redactor, PRIVATE_HOST, "tank7");
        redactor_add_ordinary_host(redactor, "db");
        assert_string_equal(redact(redactor, cases[i][0]), cases[i][1] ? cases[i][1] : cases[i][0]);
        arena_release(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_private_gives_way_and_the_rest_stays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

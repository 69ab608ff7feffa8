#include "server/httpd/steering.h"

#include <errno.h>
#include <linux/filter.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

#include "base/cpus.h"

#ifndef SO_ATTACH_REUSEPORT_CBPF
#define SO_ATTACH_REUSEPORT_CBPF 51 /* Linux 4.5 */
#endif
#ifndef SKF_AD_RANDOM
#define SKF_AD_RANDOM 56 /* Linux 3.16 */
#endif

struct program {
    struct sock_filter steps[BPF_MAXINSNS]; /* six for each two of 1,024 workers is the most */
    unsigned short length;
};

static void add(struct program *program, uint16_t code, size_t operand)
{
    program->steps[program->length++] = (struct sock_filter){.code = code, .k = (uint32_t)operand};
}

/* The CPU's workers are FIRST, FIRST + STRIDE and so on, COUNT in all. */
static void add_cpu(struct program *program, size_t cpu, size_t first, size_t stride, size_t count)
{
    unsigned short test = program->length;
    add(program, BPF_JMP | BPF_JEQ | BPF_K, cpu);
    if (count == 1) {
        add(program, BPF_RET | BPF_K, first);
    } else {
        add(program, BPF_LD | BPF_W | BPF_ABS, (uint32_t)(SKF_AD_OFF + SKF_AD_RANDOM));
        add(program, BPF_ALU | BPF_MOD | BPF_K, count);
        add(program, BPF_ALU | BPF_MUL | BPF_K, stride);
        add(program, BPF_ALU | BPF_ADD | BPF_K, first); /* NOLINT(misc-redundant-expression): both are 0 */
        add(program, BPF_RET | BPF_A, 0);
    }
    program->steps[test].jf = (uint8_t)(program->length - test - 1);
}

bool steering_attach(int listener, const cpu_set_t *cpus, size_t workers, struct error *err)
{
    struct program program = {0};
    size_t cpu_count = (size_t)CPU_COUNT(cpus);
    add(&program, BPF_LD | BPF_W | BPF_ABS, (uint32_t)(SKF_AD_OFF + SKF_AD_CPU));
    for (size_t i = 0; i < cpu_count && i < workers; i++)
        add_cpu(&program, cpus_nth(cpus, i), i, cpu_count, (workers - i + cpu_count - 1) / cpu_count);
    add(&program, BPF_RET | BPF_K, UINT32_MAX);
    struct sock_fprog filter = {program.length, program.steps};
    return setsockopt(listener, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &filter, sizeof filter) == 0 ||
           error_set(err, "cannot steer connections by CPU: %s; it needs Linux 4.5 or later", strerror(errno));
}

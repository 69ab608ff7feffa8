#include "store/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"

/* SQLite's file format fixes the bytes that its readers lock. Holding them keeps any program from the checkpoint
 * with which it closes a database. Ours follow them. */
enum {
    SHARED_START = 0x40000002,
    SHARED_LENGTH = 510,
    FROZEN_BYTE = SHARED_START + SHARED_LENGTH,
    FIRST_CLAIM_BYTE = FROZEN_BYTE + 1,
};

struct locks {
    int fd;
    dev_t device;
    ino_t inode;
    bool in_use;
    struct locks *next;
};

/* Closing any descriptor of a file drops every lock that SQLite holds on it in this process. So descriptors stay
 * here, unlocked, until the last store on their file is closed. */
static struct locks *all_locks;

/* These locks belong to the open file, which a child shares. A child that outlived a killed run would otherwise keep
 * its claim. */
static void close_in_child(void)
{
    for (struct locks *locks = all_locks; locks; locks = locks->next) {
        close(locks->fd);
        locks->fd = -1;
    }
}

struct locks *locks_open(const char *path, bool writable)
{
    static bool watching_forks;
    if (!watching_forks && pthread_atfork(NULL, NULL, close_in_child) != 0)
        memory_exhausted();
    watching_forks = true;

    int fd = open(path, O_CLOEXEC | (writable ? O_RDWR | O_CREAT : O_RDONLY), 0666);
    struct stat status;
    if (fd < 0)
        return NULL;
    if (fstat(fd, &status) != 0) {
        close(fd);
        return NULL;
    }
    struct locks *locks = memory_new(1, sizeof *locks);
    *locks = (struct locks){fd, status.st_dev, status.st_ino, .in_use = true, .next = all_locks};
    return all_locks = locks;
}

static bool set_lock(const struct locks *locks, short type, off_t start, off_t length)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    if (fcntl(locks->fd, F_OFD_SETLK, &range) == 0)
        return true;
    if (errno == EACCES)
        errno = EAGAIN;
    return false;
}

static bool is_locked(const struct locks *locks, off_t byte)
{
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(locks->fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

void locks_close(struct locks *locks)
{
    if (!locks)
        return;
    set_lock(locks, F_UNLCK, 0, 0);
    locks->in_use = false;
    dev_t device = locks->device;
    ino_t inode = locks->inode;
    for (const struct locks *other = all_locks; other; other = other->next)
        if (other->in_use && other->device == device && other->inode == inode)
            return;
    for (struct locks **link = &all_locks; *link;) {
        struct locks *other = *link;
        if (other->device == device && other->inode == inode) {
            *link = other->next;
            close(other->fd);
            free(other);
        } else {
            link = &other->next;
        }
    }
}

bool locks_read_start(const struct locks *locks, void *bytes, size_t length)
{
    return pread(locks->fd, bytes, length, 0) == (ssize_t)length;
}

/* A hash, cut to fit an offset. Every release must pick the same byte. */
static off_t claim_byte(const char *identity, size_t shard)
{
    return FIRST_CLAIM_BYTE + (off_t)((hash_text(identity) + shard) % (UINT64_C(1) << (8 * sizeof(off_t) - 3)));
}

bool locks_claim(struct locks *locks, const char *identity, size_t shard)
{
    return set_lock(locks, F_WRLCK, claim_byte(identity, shard), 1);
}

bool locks_is_claimed(const struct locks *locks, const char *identity, size_t shard)
{
    return is_locked(locks, claim_byte(identity, shard));
}

bool locks_freeze(struct locks *locks)
{
    return set_lock(locks, F_RDLCK, SHARED_START, SHARED_LENGTH + 1);
}

void locks_thaw(struct locks *locks)
{
    set_lock(locks, F_UNLCK, SHARED_START, SHARED_LENGTH + 1);
}

bool locks_is_frozen(const struct locks *locks)
{
    return is_locked(locks, FROZEN_BYTE);
}

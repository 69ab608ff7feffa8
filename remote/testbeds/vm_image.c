#include "remote/testbeds/vm_image.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "remote/embedded.h"
#include "remote/testbeds/kind.h"
#include "remote/testbeds/supervisor.h"

enum {
    STEP_TIMEOUT_S = 3600,
    KVM_TIMEOUT_S = 10, /* where it works, it takes about one */
    MAX_LOG_BYTES = 16 * 1024 * 1024,
};

struct image_build {
    struct vm_image *image;
    struct arena *arena;
    struct supervisor supervisor;
    const char *cache, *kernel;
};

void qemu_add(struct qemu_command *command, const char *option, const char *format, ...)
{
    const char *words[] = {option, NULL};
    va_list arguments;
    va_start(arguments, format);
    if (format)
        words[1] = arena_vprintf(command->arena, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < COUNT_OF(words) && words[i]; i++) {
        command->words[command->count - 1] = words[i];
        *ARENA_PUSH(command->arena, command->words, command->count) = NULL;
    }
}

struct qemu_command qemu_begin(const struct vm_image *image, struct arena *arena, const char *log)
{
    struct qemu_command command = {.arena = arena};
    *ARENA_PUSH(arena, command.words, command.count) = NULL;
    qemu_add(&command, image->qemu, NULL);
    qemu_add(&command, "-nodefaults", NULL);
    qemu_add(&command, "-display", "none");
    qemu_add(&command, "-accel", "%s", image->kvm ? "kvm" : "tcg");
    qemu_add(&command, "-cpu", "%s", image->kvm ? "host" : "qemu64");
    qemu_add(&command, "-serial", "file:%s", log);
    qemu_add(&command, "-device", "virtio-rng-pci");
    return command;
}

void qemu_add_disk(struct qemu_command *command, const char *path, const char *options)
{
    struct buffer escaped = {0};
    for (; *path; path++)
        buffer_add(&escaped, *path == ',' ? ",," : path, *path == ',' ? 2 : 1);
    qemu_add(command, "-drive", "format=raw,if=virtio,file=%s%s", buffer_finish(&escaped, command->arena), options);
}

static const char *in_folder(const struct image_build *build, const char *name)
{
    return supervisor_path(&build->supervisor, build->arena, name);
}

/* Starts KERNEL without GRUB, until it reboots; its console must by then have shown EXPECTED. */
static bool boot_kernel(const struct image_build *build, struct qemu_command *command, const char *kernel,
                        const char *arguments, const char *expected, double timeout_s, struct error *err)
{
    qemu_add(command, "-m", "512");
    qemu_add(command, "-no-reboot", NULL);
    qemu_add(command, "-kernel", "%s", kernel);
    qemu_add(command, "-append", "console=ttyS0 quiet no_timer_check panic=-1 %s", arguments);
    struct buffer console = {0};
    bool ok = child_run(command->words, timeout_s, NULL, NULL, err) &&
              file_read(in_folder(build, "console"), MAX_LOG_BYTES, &console, err) &&
              (memmem(buffer_text(&console), console.length, expected, strlen(expected)) ||
               error_set(err, "the guest's console ends: %s", text_last_words(build->arena, buffer_text(&console))));
    buffer_release(&console);
    return ok;
}

/* /dev/kvm may open and still be unable to run an ordinary kernel, as in some clouds' nested guests. So one is booted,
 * up to its search for a disk. The answer is kept until this machine is rebooted. */
static bool try_kvm(const struct image_build *build, const char *kernel, struct error *err)
{
    struct vm_image *image = build->image;
    image->kvm = access("/dev/kvm", R_OK | W_OK) == 0;
    if (!image->kvm)
        return true;
    struct buffer boot = {0}, kept = {0};
    struct error why;
    const char *path = arena_printf(build->arena, "%s/kvm", build->cache);
    file_read("/proc/sys/kernel/random/boot_id", MAX_LOG_BYTES, &boot, &why);
    file_read(path, MAX_LOG_BYTES, &kept, &why);
    const char *boot_id = buffer_finish(&boot, build->arena), *answer = buffer_finish(&kept, build->arena);
    if (*boot_id && text_starts(answer, boot_id)) {
        image->kvm = text_ends(answer, "works\n");
        return true;
    }
    struct qemu_command command = qemu_begin(image, build->arena, in_folder(build, "console"));
    image->kvm = boot_kernel(build, &command, kernel, "", "Unable to mount root fs", KVM_TIMEOUT_S, &why);
    answer = arena_printf(build->arena, "%s%s\n", boot_id, image->kvm ? "works" : why.message);
    return interrupt_check(err) && file_write(path, answer, strlen(answer), err);
}

static bool install_grub(const struct image_build *build, struct error *err)
{
    static const char arguments[] = "root=/dev/vda1 rw norandmaps init=/usr/local/sbin/perfexp-guest -- first-boot";
    struct qemu_command command = qemu_begin(build->image, build->arena, in_folder(build, "console"));
    qemu_add_disk(&command, in_folder(build, "disk.img"), "");
    qemu_add(&command, "-initrd", "%s", in_folder(build, "initrd.img"));
    return boot_kernel(build, &command, in_folder(build, "vmlinuz"), arguments, "perfexp: the image is ready",
                       STEP_TIMEOUT_S, err) ||
           error_wrap(err, "installing GRUB");
}

/* In the supervisor's child, so that an interrupted build leaves no process behind. */
static bool make_disk(void *context, struct error *err)
{
    const struct image_build *build = context;
    if (chdir(build->supervisor.folder) != 0)
        return error_set(err, "cannot enter '%s': %s", build->supervisor.folder, strerror(errno));
    return child_run((const char *[]){"/bin/sh", "vm_image.sh", NULL}, STEP_TIMEOUT_S, NULL, NULL, err);
}

/* Guests that still run on an image of an earlier release keep it open. */
static void remove_older_images(const struct image_build *build)
{
    DIR *listing = opendir(build->cache);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (text_starts(entry->d_name, "debian-"))
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
}

static bool keep(const struct image_build *build, const char *name, const char *path, struct error *err)
{
    return rename(in_folder(build, name), path) == 0 || error_set(err, "cannot make '%s': %s", path, strerror(errno));
}

static bool build_image(struct image_build *build, struct error *err)
{
    const char *found;
    bool ok =
        child_find(build->arena, "mmdebstrap", "mmdebstrap", &found, err) &&
        child_find(build->arena, "mke2fs", "e2fsprogs", &found, err) &&
        (geteuid() == 0 || (child_find(build->arena, "newuidmap", "uidmap", &found, err) &&
                            child_find(build->arena, "fakeroot", "fakeroot", &found, err))) &&
        supervisor_write(&build->supervisor, "vm_image.sh", remote_script("remote/testbeds/vm_image.sh"), 0644, err) &&
        supervisor_write(&build->supervisor, "vm_guest.sh", remote_script("remote/testbeds/vm_guest.sh"), 0644, err) &&
        supervisor_start(&build->supervisor, &(struct supervisor_task){.set_up = make_disk, .context = build},
                         2 * STEP_TIMEOUT_S, err) &&
        try_kvm(build, in_folder(build, "vmlinuz"), err) && install_grub(build, err);
    if (!ok)
        return err->kind != ERROR_INTERRUPTED && error_wrap(err, "cannot build the guests' image");
    remove_older_images(build);
    return keep(build, "vmlinuz", build->kernel, err) && keep(build, "disk.img", build->image->disk, err);
}

/* The image is named after the scripts that make it. */
static void name_files(struct image_build *build)
{
    const char *recipe = arena_printf(build->arena, "%s%s", remote_script("remote/testbeds/vm_image.sh"),
                                      remote_script("remote/testbeds/vm_guest.sh"));
    const char *stem = testbed_cached_path(build->arena, build->cache, "debian", recipe);
    build->image->disk = arena_printf(build->arena, "%s.img", stem);
    build->kernel = arena_printf(build->arena, "%s.vmlinuz", stem);
}

static bool take_turn(int lock, const struct testbed_request *request, struct error *err)
{
    for (int tries = 0; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; tries++) {
        if (tries == 10)
            testbed_progress(request, "waiting for another perfexp, which is preparing the guests' image");
        if (!interrupt_sleep(0.1, err))
            return false;
    }
    return true;
}

bool vm_image_get(struct vm_image *image, struct arena *arena, const struct testbed_request *request, struct error *err)
{
    struct image_build build = {.image = image, .arena = arena};
    if (!child_find(arena, "qemu-system-x86_64", "qemu-system-x86", &image->qemu, err) ||
        !file_cache_folder(arena, "vm", &build.cache, err))
        return false;
    name_files(&build);
    int lock = open(build.cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = take_turn(lock, request, err) && supervisor_open(&build.supervisor, arena, err);
    if (ok && access(image->disk, R_OK) != 0) {
        testbed_progress(request, "building the guests' Debian image, which takes some minutes and is done only once");
        ok = build_image(&build, err);
    } else if (ok) {
        ok = try_kvm(&build, build.kernel, err);
    }
    supervisor_close(&build.supervisor);
    close(lock);
    return ok;
}

/* Preloaded. It answers `open` for /dev/video60 to 69, and hands their `ioctl` calls to stand_in.py. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

int (*open_node)(int number);
int (*ask_node)(int number, unsigned request, void *argument);
static ino_t inodes[10];

static int opened(const char *name, const char *path, int flags, int mode) {
    if (!open_node || strncmp(path, "/dev/video6", 11) || strlen(path) != 12)
        return ((int (*)(const char *, int, ...))dlsym(RTLD_NEXT, name))(path, flags, mode);
    struct stat status;
    int descriptor = open_node(path[11] - '0');
    if (descriptor < 0) errno = ENOENT;
    else if (!fstat(descriptor, &status)) inodes[path[11] - '0'] = status.st_ino;
    return descriptor;
}

#define LAST(type, after) va_list rest; va_start(rest, after); type last = va_arg(rest, type); va_end(rest)

int open(const char *path, int flags, ...) { LAST(int, flags); return opened("open", path, flags, last); }
int open64(const char *path, int flags, ...) { LAST(int, flags); return opened("open64", path, flags, last); }

int ioctl(int descriptor, unsigned long request, ...) {
    LAST(void *, request);
    struct stat status;
    for (int number = 0; number < 10; number++)
        if (inodes[number] && !fstat(descriptor, &status) && status.st_ino == inodes[number])
            return (errno = ask_node(number, request, last)) ? -1 : 0;
    return ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(descriptor, request, last);
}

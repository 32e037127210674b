// A software Vulkan driver keeps its pictures on the game's heap. Preloaded, this gives the driver's large blocks
// shared pages of their own, which /proc counts apart. Its small blocks still count as the game's.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#define LARGE (512 << 10)
#define PAGE 4096
#define MOST 4096

void *__libc_memalign(size_t alignment, size_t size);
void *__libc_malloc(size_t size);
void __libc_free(void *block);

static struct {
    void *start;
    size_t size;
} blocks[MOST];

static void *for_driver(size_t size, void *caller) {
    Dl_info library;
    if (size < LARGE || !dladdr(caller, &library) || !strstr(library.dli_fname, "libvulkan_")) return NULL;
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int slot = 0;
    while (!__sync_bool_compare_and_swap(&blocks[slot].start, NULL, start)) slot = (slot + 1) % MOST;
    blocks[slot].size = size;
    return start;
}

void *malloc(size_t size) { return for_driver(size, __builtin_return_address(0)) ?: __libc_malloc(size); }

int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = for_driver(size, __builtin_return_address(0)) ?: __libc_memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

void free(void *block) {
    for (int slot = 0; block && (size_t)block % PAGE == 0 && slot < MOST; slot++) {
        if (blocks[slot].start == block) {
            size_t size = blocks[slot].size;
            __atomic_store_n(&blocks[slot].start, NULL, __ATOMIC_RELEASE);
            munmap(block, size);
            return;
        }
    }
    __libc_free(block);
}

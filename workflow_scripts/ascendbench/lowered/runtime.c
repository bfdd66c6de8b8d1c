/* What MLIR's lowering to LLVM leaves to a runtime. */

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define ARENA_BYTES (1l << 33)

static char *arena;
static size_t used;

/* A card's buffers hold leftovers, so these are NaN until they are written. */
void *_mlir_memref_to_llvm_alloc(size_t bytes) {
    if (!arena) arena = mmap(0, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    char *block = arena + used;
    used += (bytes + 127) / 64 * 64;
    return memset(block, 0xff, bytes);
}

void _mlir_memref_to_llvm_free(void *block) {}
void next_program(void) { used = 0; }

typedef struct {
    char *allocated, *data;
    int64_t offset, sizes_then_strides[];
} Memref;

typedef struct {
    int64_t rank;
    Memref *memref;
} Unranked;

static void copy_from_axis(int64_t axis, int64_t rank, int64_t size, Memref *from, char *source, Memref *to, char *target) {
    if (axis == rank) return (void)memcpy(target, source, size);
    for (int64_t i = 0; i < from->sizes_then_strides[axis]; i++)
        copy_from_axis(axis + 1, rank, size, from, source + i * from->sizes_then_strides[rank + axis] * size, to,
                       target + i * to->sizes_then_strides[rank + axis] * size);
}

void memrefCopy(int64_t size, Unranked *source, Unranked *target) {
    Memref *from = source->memref, *to = target->memref;
    copy_from_axis(0, source->rank, size, from, from->data + from->offset * size, to, to->data + to->offset * size);
}

/* LLVM takes a bf16 from the register in which C returns a half. */
_Float16 __truncsfbf2(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint16_t rounded = value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    _Float16 result;
    memcpy(&result, &rounded, sizeof rounded);
    return result;
}

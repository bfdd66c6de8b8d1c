/* What MLIR's lowering to LLVM leaves to a runtime. */

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define ARENA_BYTES (1l << 33)
#define ALIGNMENT 64
#define GAP_BYTES 64
#define BF16_NAN 0x7fc0

static char *arena;
static size_t used;

/* A card's buffers hold leftovers, so these are NaN until they are written. */
void *_mlir_memref_to_llvm_alloc(size_t bytes) {
    if (!arena)
        arena = mmap(0, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    char *block = arena + used;
    size_t aligned = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    used += aligned + GAP_BYTES;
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
    if (axis == rank) {
        memcpy(target, source, size);
        return;
    }
    int64_t source_step = from->sizes_then_strides[rank + axis] * size;
    int64_t target_step = to->sizes_then_strides[rank + axis] * size;
    for (int64_t i = 0; i < from->sizes_then_strides[axis]; i++)
        copy_from_axis(axis + 1, rank, size, from, source + i * source_step, to, target + i * target_step);
}

void memrefCopy(int64_t size, Unranked *source, Unranked *target) {
    Memref *from = source->memref, *to = target->memref;
    copy_from_axis(0, source->rank, size, from, from->data + from->offset * size, to, to->data + to->offset * size);
}

/* LLVM takes a bf16 from the register in which C returns a half. */
_Float16 __truncsfbf2(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t half_to_even = 0x7fff + (bits >> 16 & 1);
    uint16_t rounded = value != value ? BF16_NAN : (bits + half_to_even) >> 16;
    _Float16 result;
    memcpy(&result, &rounded, sizeof rounded);
    return result;
}

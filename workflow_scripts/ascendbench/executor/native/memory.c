/* Checked memory access. Kernels reach tensors through nothing else. */

#include <string.h>

#include "numerics.h"
#include "runtime.h"

#define BLOCK_BYTES 32

INLINE i64 offset_of(i64 address) { return (address & (2 * OFFSET_BIAS - 1)) - OFFSET_BIAS; }

/* The span that holds all of these bytes, or null. */
INLINE Span *find(Launch *launch, i64 address, i64 bytes) {
    u64 slot = (u64)address >> SLOT_SHIFT;
    if (slot >= (u64)launch->span_count) return 0;
    Span *span = launch->spans + slot;
    i64 offset = offset_of(address);
    return offset >= 0 && offset + bytes <= span->bytes ? span : 0;
}

INLINE Span *require(Launch *launch, i64 site, i64 address, i64 bytes) {
    Span *span = find(launch, address, bytes);
    if (!span) tab_fault(launch, OUT_OF_BOUNDS, site, address);
    return span;
}

static void touch(u8 *marks, i64 bytes, int store) {
    /* Reading back what the kernel wrote is no traffic that the task demands. */
    for (i64 i = 0; i < bytes; i++) marks[i] |= store ? WRITTEN : marks[i] & WRITTEN ? 0 : READ;
}

INLINE void move(Launch *launch, i64 site, Span *span, i64 address, i64 bytes, u8 *tile, int store) {
    i64 offset = offset_of(address);
    if (span->touched) touch(span->touched + offset, bytes, store);
    if (span->shadow) tab_share(launch, site, span->shadow, span->origin + offset, bytes, store ? WRITTEN : READ);
    /* Threads share the span, and only its first store needs to write there. */
    if (store && !span->stored) span->stored = 1;
    memcpy(store ? span->data + offset : tile, store ? tile : span->data + offset, bytes);
}

INLINE void count_access(Launch *launch, i64 site, i64 lanes, i64 runs, i64 misaligned) {
    launch->sites[site].lanes += lanes;
    launch->sites[site].runs += runs;
    launch->sites[site].misaligned_runs += misaligned;
}

INLINE void access_row(Launch *launch, i64 site, i64 size, i64 width, i64 start, i64 step, u8 *row, int store) {
    Span *span = step == size ? find(launch, start, width * size) : 0;
    if (span) {
        move(launch, site, span, start, width * size, row, store);
        return count_access(launch, site, width, 1, start % BLOCK_BYTES != 0);
    }
    i64 misaligned = 0;
    for (i64 i = 0; i < width; i++) misaligned += (start + i * step) % BLOCK_BYTES != 0;
    /* With a step this small, the addresses between two that lie in one span do so too. */
    span = step > -OFFSET_BIAS / width && step < OFFSET_BIAS / width ? find(launch, start, size) : 0;
    if (span && !store && !span->touched && !span->shadow && find(launch, start + (width - 1) * step, size) == span) {
        const u8 *data = span->data + offset_of(start);
        for (i64 i = 0; i < width; i++) memcpy(row + i * size, data + i * step, size);
    } else {
        for (i64 i = 0, address = start; i < width; i++, address += step)
            move(launch, site, require(launch, site, address, size), address, size, row + i * size, store);
    }
    count_access(launch, site, width, width, misaligned);
}

INLINE void access_rows(Launch *launch, i64 site, i64 size, i64 rows, i64 width, const i64 *address, const u8 *mask,
                        u8 *tile, int store) {
    i64 lanes = 0, runs = 0, misaligned = 0;
    for (i64 row = 0; row < rows * width; row += width) {
        i64 first = row, count = width;
        u8 holes = 0;
        if (mask) {
            i32 active = 0;
            for (i64 i = row; i < row + width; i++) active += mask[i] != 0;
            if (!active) continue;
            count = active;
            if (count < width) {
                while (!mask[first]) first++;
                for (i64 i = first; i < first + count; i++) holes |= !mask[i];
            }
        }
        lanes += count;
        /* The common row is one run of neighbours, which needs one check and one copy. */
        i64 start = address[first], gaps = holes | (address[first + count - 1] - start - (count - 1) * size);
        if (!gaps)
            for (i64 i = 0; i < count; i++) gaps |= address[first + i] - start - i * size;
        Span *span = gaps ? 0 : find(launch, start, count * size);
        if (span) {
            move(launch, site, span, start, count * size, tile + first * size, store);
            runs++;
            misaligned += start % BLOCK_BYTES != 0;
            continue;
        }
        for (i64 i = first, next = 0; i < row + width; i++) {
            if (mask && !mask[i]) continue;
            move(launch, site, require(launch, site, address[i], size), address[i], size, tile + i * size, store);
            runs += address[i] != next;
            misaligned += address[i] != next && address[i] % BLOCK_BYTES != 0;
            next = address[i] + size;
        }
    }
    count_access(launch, site, lanes, runs, misaligned);
}

/* A copy of the loop for each element size lets single elements move without a call. */
#define FOR_SIZE(call)            \
    switch (size) {               \
        case 1: call(1); break;   \
        case 2: call(2); break;   \
        case 4: call(4); break;   \
        case 8: call(8); break;   \
    }

void tab_load(Launch *launch, i64 site, i64 size, i64 rows, i64 width, const i64 *address, const u8 *mask, void *tile) {
#define LOAD(size) access_rows(launch, site, size, rows, width, address, mask, tile, 0)
    FOR_SIZE(LOAD)
}

void tab_store(Launch *launch, i64 site, i64 size, i64 rows, i64 width, const i64 *address, const u8 *mask,
               const void *tile) {
#define STORE(size) access_rows(launch, site, size, rows, width, address, mask, (u8 *)tile, 1)
    FOR_SIZE(STORE)
}

void tab_load_row(Launch *launch, i64 site, i64 size, i64 width, i64 start, i64 step, void *row) {
#define LOAD_ROW(size) access_row(launch, site, size, width, start, step, row, 0)
    FOR_SIZE(LOAD_ROW)
}

void tab_store_row(Launch *launch, i64 site, i64 size, i64 width, i64 start, i64 step, const void *row) {
#define STORE_ROW(size) access_row(launch, site, size, width, start, step, (u8 *)row, 1)
    FOR_SIZE(STORE_ROW)
}

void tab_fill(void *restrict tile, i64 size, i64 count, const void *restrict element) {
#define FILL(size) for (i64 i = 0; i < count; i++) memcpy((u8 *)tile + i * size, element, size)
    FOR_SIZE(FILL)
}

/* A kernel with atomics runs on one thread, so each is a plain update of the element returned. */
void *tab_atomic(Launch *launch, i64 site, i64 size, i64 address, int use) {
    Span *span = require(launch, site, address, size);
    i64 offset = offset_of(address);
    if (span->touched) {
        touch(span->touched + offset, size, 0);
        touch(span->touched + offset, size, 1);
    }
    if (span->shadow) tab_share(launch, site, span->shadow, span->origin + offset, size, use);
    span->stored = 1;
    count_access(launch, site, 1, 1, 0);
    return span->data + offset;
}

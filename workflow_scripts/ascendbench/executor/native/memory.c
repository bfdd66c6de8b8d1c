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

static void watch_race(Launch *launch, Site *site, Span *span, i64 address, i64 bytes, i64 size, const u8 *values) {
    u32 self = (u32)launch->program + 1;
    for (i64 i = 0, offset = offset_of(address); i < bytes; i += size) {
        u32 last = span->writer[offset + i];
        if (last && last != self && !site->race_address && memcmp(span->data + offset + i, values + i, size)) {
            site->race_address = address + i;
            site->race_first = last - 1;
            site->race_second = launch->program;
        }
        span->writer[offset + i] = self;
    }
}

INLINE void move(Launch *launch, i64 site, Span *span, i64 address, i64 bytes, i64 size, u8 *tile, int store) {
    i64 offset = offset_of(address);
    if (span->touched) touch(span->touched + offset, bytes, store);
    if (!store) {
        memcpy(tile, span->data + offset, bytes);
        return;
    }
    if (span->writer) watch_race(launch, launch->sites + site, span, address, bytes, size, tile);
    span->stored = 1;
    memcpy(span->data + offset, tile, bytes);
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
            move(launch, site, span, start, count * size, size, tile + first * size, store);
            runs++;
            misaligned += start % BLOCK_BYTES != 0;
            continue;
        }
        for (i64 i = first, next = 0; i < row + width; i++) {
            if (mask && !mask[i]) continue;
            move(launch, site, require(launch, site, address[i], size), address[i], size, size, tile + i * size, store);
            runs += address[i] != next;
            misaligned += address[i] != next && address[i] % BLOCK_BYTES != 0;
            next = address[i] + size;
        }
    }
    launch->sites[site].lanes += lanes;
    launch->sites[site].runs += runs;
    launch->sites[site].misaligned_runs += misaligned;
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

void tab_fill(void *restrict tile, i64 size, i64 count, const void *restrict element) {
#define FILL(size) for (i64 i = 0; i < count; i++) memcpy((u8 *)tile + i * size, element, size)
    FOR_SIZE(FILL)
}

/* Programs run one after another, so an atomic is a plain update of the element returned. */
void *tab_atomic(Launch *launch, i64 site, i64 size, i64 address) {
    Span *span = require(launch, site, address, size);
    i64 offset = offset_of(address);
    if (span->touched) {
        touch(span->touched + offset, size, 0);
        touch(span->touched + offset, size, 1);
    }
    span->stored = 1;
    launch->sites[site].lanes++;
    launch->sites[site].runs++;
    return span->data + offset;
}

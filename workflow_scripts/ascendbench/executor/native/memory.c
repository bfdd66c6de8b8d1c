/* Loads, stores and atomics with an address for each lane. */

#include "spans.h"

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
        i64 start = address[first];
        i64 gaps = holes | (address[first + count - 1] - start - (count - 1) * size);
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
            move_element(launch, site, address[i], size, tile + i * size, store);
            runs += address[i] != next;
            misaligned += address[i] != next && address[i] % BLOCK_BYTES != 0;
            next = address[i] + size;
        }
    }
    count_access(launch, site, lanes, runs, misaligned);
}

INLINE void access_one(Launch *launch, i64 site, i64 size, i64 address, u8 *element, int store) {
    move_element(launch, site, address, size, element, store);
    count_access(launch, site, 1, 1, address % BLOCK_BYTES != 0);
}

void tab_load_one(Launch *launch, i64 site, i64 size, i64 address, void *element) {
#define LOAD_ONE(size) access_one(launch, site, size, address, element, 0)
    FOR_SIZE(LOAD_ONE)
}

void tab_store_one(Launch *launch, i64 site, i64 size, i64 address, const void *element) {
#define STORE_ONE(size) access_one(launch, site, size, address, (u8 *)element, 1)
    FOR_SIZE(STORE_ONE)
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

/* A kernel with atomics runs on one thread, so each is a plain update of the element returned. */
void *tab_atomic(Launch *launch, i64 site, i64 size, i64 address, int use) {
    Span *span = find(launch, address, size);
    count_access(launch, site, 1, 1, 0);
    if (!span) {
        leave_spans(launch, site, address, size, &launch->nowhere);
        return &launch->nowhere;
    }
    i64 offset = offset_of(address);
    if (span->touched) {
        touch(span->touched + offset, size, 0);
        touch(span->touched + offset, size, 1);
    }
    if (span->shadow) tab_share(launch, site, span->shadow, span->origin + offset, size, use);
    if (span->stores) tab_share(launch, site, span->stores, span->origin + offset, size, WRITTEN);
    span->stored = 1;
    return span->data + offset;
}

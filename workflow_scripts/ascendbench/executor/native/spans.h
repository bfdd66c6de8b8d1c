/* The checks and the bookkeeping of every access. Kernels reach tensors through nothing else. */
#pragma once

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

/* For an element outside every span. If that is waived, `loaded` (optional) gets the poison of poison.py. */
__attribute__((cold, noinline, unused))
static void leave_spans(Launch *launch, i64 site, i64 address, i64 size, void *loaded) {
    if (!goes_on(launch, OUT_OF_BOUNDS, site, address)) tab_fault(launch, OUT_OF_BOUNDS, site, address);
    const u64 poison = size == 1 ? 0x7F : 0x7FFF7FFF7FFF7FFF;
    if (loaded) memcpy(loaded, &poison, size);
}

static void touch(u8 *marks, i64 bytes, int store) {
    /* Reading back what the kernel wrote is no traffic that the task demands. */
    for (i64 i = 0; i < bytes; i++) {
        u8 read = marks[i] & WRITTEN ? 0 : READ;
        marks[i] |= store ? WRITTEN : read;
    }
}

INLINE void note(Launch *launch, i64 site, Span *span, i64 offset, i64 bytes, int store) {
    if (span->touched) touch(span->touched + offset, bytes, store);
    if (span->shadow) tab_share(launch, site, span->shadow, span->origin + offset, bytes, store ? WRITTEN : READ);
    if (store && span->stores) tab_share(launch, site, span->stores, span->origin + offset, bytes, WRITTEN);
    /* Threads share the span, and only its first store needs to write there. */
    if (store && !span->stored) span->stored = 1;
}

INLINE void copy(u8 *memory, u8 *tile, i64 bytes, int store) {
    memcpy(store ? memory : tile, store ? tile : memory, bytes);
}

INLINE void move(Launch *launch, i64 site, Span *span, i64 address, i64 bytes, u8 *tile, int store) {
    note(launch, site, span, offset_of(address), bytes, store);
    copy(span->data + offset_of(address), tile, bytes, store);
}

INLINE void move_element(Launch *launch, i64 site, i64 address, i64 size, u8 *element, int store) {
    Span *span = find(launch, address, size);
    if (span) move(launch, site, span, address, size, element, store);
    else leave_spans(launch, site, address, size, store ? 0 : element);
}

INLINE void count_access(Launch *launch, i64 site, i64 lanes, i64 runs, i64 misaligned) {
    launch->sites[site].lanes += lanes;
    launch->sites[site].runs += runs;
    launch->sites[site].misaligned_runs += misaligned;
}

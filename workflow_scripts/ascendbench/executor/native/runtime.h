/* What a lowered kernel may call. `abi.py` mirrors these structures. */
#pragma once

/* An address is a slot of the span table in its high bits and a byte offset, biased to the middle, in the low. */
#define SLOT_SHIFT 44
#define OFFSET_BIAS ((i64)1 << (SLOT_SHIFT - 1))

enum { OK, OUT_OF_BOUNDS, ASSERTION_FAILED, OUTSIDE_TILE, OUT_OF_TIME, OUT_OF_MEMORY };
enum { READ = 1, WRITTEN = 2 };

typedef struct {
    u8 *data;
    i64 bytes;
    i64 stored;  /* set by the first store */
    u8 *touched; /* optional: READ and WRITTEN for each byte */
    u32 *writer; /* optional: for each byte that starts an element, the last program to store it, plus one */
} Span;

typedef struct {
    i64 lanes, runs, misaligned_runs;
    i64 race_address, race_first, race_second;
} Site;

typedef struct {
    Span *spans;
    i64 span_count;
    Site *sites;
    i64 *trips;
    u8 *arena;
    i64 arena_bytes;
    i64 together; /* how many programs run at once, each with an arena; more than one only for barriers */
    const u64 *arguments;
    void (*print)(i64 site, i64 operand, const void *data);
    i64 padding; /* the byte in lanes that a load masks off without `other` */
    i32 grid[3], pid[3];
    i64 program, fault_site, fault_value;
    i64 fuel; /* the units of work that the launch may still do; see effort.py */
    void *escape;
} Launch;

__attribute__((noreturn, cold)) void tab_fault(Launch *, int kind, i64 site, i64 value);
void tab_barrier(Launch *);
INLINE void tick(Launch *launch, i64 site) {
    if (__builtin_expect(launch->fuel < 0, 0)) tab_fault(launch, OUT_OF_TIME, site, 0);
}

#define SWAP(a, b) do { void *held = a; a = b; b = held; } while (0)

/* A tile of `rows` x `width` elements of `size` bytes; `mask` may be null. A load leaves masked lanes alone. */
void tab_load(Launch *, i64 site, i64 size, i64 rows, i64 width, const i64 *address, const u8 *mask, void *tile);
void tab_store(Launch *, i64 site, i64 size, i64 rows, i64 width, const i64 *address, const u8 *mask, const void *tile);
void *tab_atomic(Launch *, i64 site, i64 size, i64 address);
void tab_fill(void *tile, i64 size, i64 count, const void *element);

#define DECLARE_DOT(name, wide) \
    void tab_dot_##name(i64 batch, i64 m, i64 n, i64 k, const wide *a, const wide *b, const wide *c, wide *d);
DECLARE_DOT(f32, f32) DECLARE_DOT(f64, f64) DECLARE_DOT(i32, i32)

#define DECLARE_WIDEN(name, code) void tab_widen_##name(i64 count, const code *from, f32 *to);
DECLARE_WIDEN(f16, u16) DECLARE_WIDEN(bf16, u16) DECLARE_WIDEN(f8E4M3FN, u8) DECLARE_WIDEN(f8E5M2, u8)

/* Reduces the middle axis of an `outer` x `n` x `inner` tile. `work` has room for `n` x `inner`. */
#define DECLARE_REDUCE(name) void tab_reduce_##name(i64 outer, i64 n, i64 inner, const f32 *tile, f32 *work, f32 *out);
DECLARE_REDUCE(addf) DECLARE_REDUCE(maxnumf) DECLARE_REDUCE(minnumf)

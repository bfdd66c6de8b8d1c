/* What a lowered kernel may call. `abi.py` mirrors these structures. */
#pragma once

/* An address is a slot of the span table in its high bits and a byte offset, biased to the middle, in the low. */
#define SLOT_SHIFT 44
#define OFFSET_BIAS ((i64)1 << (SLOT_SHIFT - 1))

enum {
    /* Faults, which stop a launch unless their site waives them. */
    OK, OUT_OF_BOUNDS, ASSERTION_FAILED, OUTSIDE_TILE, OUT_OF_TIME, OUT_OF_MEMORY, INDEX_WRAPPED, MERGES_OUTSIDE, MERGES_MEET,
    /* These are only noticed. */
    STRAYED, RELOADED, INEXACT,
    EVENTS
};
/* An update is an atomic whose order does not matter. Any other atomic reads and writes. */
enum { READ = 1, WRITTEN = 2, UPDATED = 4 };

/* How the programs of a launch share one storage. See sharing.c. */
typedef struct {
    i64 shift;       /* of a byte offset, to the number of its element */
    void *uses;      /* optional: what the programs that have finished did to each element */
    u64 *contested;  /* a bit for each element that one program writes and another uses */
    i64 is_yielding; /* a program gives way to the next before it touches a contested element */
    i64 witness;     /* the element whose conflict is to be named, or -1 */
    u8 *data;        /* the storage */
    i64 bytes;
    u8 *before;      /* optional: gets each page of `data` before its first store, so that the run can be undone */
    i64 address;     /* of the storage, in a shadow of `stores`; else 0 */
} Shadow;

typedef struct {
    u8 *data;
    i64 bytes;
    i64 stored;     /* set by the first store */
    u8 *touched;    /* optional: READ and WRITTEN for each byte */
    Shadow *shadow; /* optional */
    Shadow *stores; /* optional: stores alone. Lanes that are only written back are READ, or UPDATED if waived. */
    i64 origin;     /* of `data`, in its storage */
} Span;

typedef struct {
    i64 lanes, runs, misaligned_runs;
    /* The first two programs that touched the witness here in this epoch, plus one, and how. */
    i64 witnesses[2], epoch, use;
    i64 waived; /* a bit for each fault that is only noticed here */
    /* By event: the first program that met it here, plus one, and the address or dividend. */
    i64 notices[EVENTS][2];
} Site;

/* What the threads of a launch share. */
typedef struct {
    i64 helpers; /* the threads beside the first */
    i64 next, has_failed, has_conflict;
} Team;

typedef struct {
    Span *spans;
    i64 span_count;
    Site *sites;
    i64 site_count;
    i64 *trips;
    u8 *arena;
    i64 arena_bytes;
    i64 together; /* how many programs take turns, each with an arena and a stack */
    i64 stack_bytes, has_barrier, is_reversed;
    const u64 *arguments;
    void (*print)(i64 site, i64 operand, const void *data);
    Team *team;
    i64 padding; /* the byte in lanes that a load masks off without `other` */
    i32 grid[3], pid[3];
    i64 program, fault_site, fault_value;
    i64 fuel;        /* the units of work that the launch may still do; see effort.py */
    i64 epoch;       /* how many barriers have been passed */
    i64 conflict[6]; /* at the witness: site + 1, program and use, for the earlier access and the later */
    i64 last_store[2]; /* at the witness: site + 1, and program */
    i64 nowhere;       /* what a waived atomic updates, in place of an element outside its tensor */
    void *escape, *marks;
} Launch;

__attribute__((noreturn, cold)) void tab_fault(Launch *, int kind, i64 site, i64 value);
void tab_barrier(Launch *);
void tab_yield(Launch *);
INLINE void notice(Launch *launch, i64 site, int event, i64 value) {
    i64 *noted = launch->sites[site].notices[event];
    if (noted[0]) return;
    noted[0] = launch->program + 1;
    noted[1] = value;
}
INLINE int is_waived(Launch *launch, int fault, i64 site) { return launch->sites[site].waived >> fault & 1; }
/* Whether the launch goes on past this fault. If so, it has been noticed. */
INLINE int goes_on(Launch *launch, int fault, i64 site, i64 value) {
    if (!is_waived(launch, fault, site)) return 0;
    notice(launch, site, fault, value);
    return 1;
}
INLINE void tick(Launch *launch, i64 site) {
    if (__builtin_expect(launch->fuel < 0, 0)) tab_fault(launch, OUT_OF_TIME, site, 0);
}

/* A copy of a loop for each element size lets single elements move without a call. */
#define FOR_SIZE(call)          \
    switch (size) {             \
        case 1: call(1); break; \
        case 2: call(2); break; \
        case 4: call(4); break; \
        case 8: call(8); break; \
    }
#define UNROLLED _Pragma("GCC unroll 16")
#define SWAP(a, b) do { void *held = a; a = b; b = held; } while (0)

/* A tile of `rows` x `width` elements of `size` bytes; `mask` may be null. A load leaves masked lanes alone. */
void tab_load(Launch *, i64 site, i64 size, i64 rows, i64 width, const i64 *address, const u8 *mask, void *tile);
void tab_store(Launch *, i64 site, i64 size, i64 rows, i64 width, const i64 *address, const u8 *mask, const void *tile);
void tab_load_one(Launch *, i64 site, i64 size, i64 address, void *element);
void tab_store_one(Launch *, i64 site, i64 size, i64 address, const void *element);

/* A tile in which every row repeats the first at another start. A mask holds 0 and 1; a null one is all 1. */
typedef struct {
    i64 rows, width;
    const i64 *row_starts;
    const i64 *columns; /* the addresses of the first row, or null if they are `step` apart */
    i64 step;
    const u8 *row_mask, *column_mask;
    /* Optional: the edges of a 32-bit count of elements that is part of each address, and may wrap. */
    const i32 *row_sums, *column_sums;
} Edges;

/* A load puts the element `other`, if there is one, in the masked lanes. */
void tab_load_edges(Launch *, i64 site, i64 size, const Edges *, void *tile, const void *other);
void tab_store_edges(Launch *, i64 site, i64 size, const Edges *, const void *tile, const void *unused);
void *tab_atomic(Launch *, i64 site, i64 size, i64 address, int use);
void tab_fill(void *tile, i64 size, i64 count, const void *element);
/* Each of the `rows` rows of `from` becomes a column of `to`. The pitches are in bytes. */
void tab_transpose(i64 size, i64 rows, i64 width, const void *from, i64 from_pitch, void *to, i64 to_pitch);

/* The running program uses these bytes of a storage; it has finished, or reached a barrier; the launch is over. */
void tab_share(Launch *, i64 site, Shadow *, i64 offset, i64 bytes, int use);
void tab_commit(Launch *);
void tab_release(Launch *);
int tab_has_stored(Launch *, Shadow *, i64 offset);

/* What the Ascend dialect adds to an access of `count` lanes. `use` is what it does to those that are masked off. */
void tab_unmasked(Launch *, i64 site, i64 size, i64 count, const i64 *address, const u8 *mask, int use);
void tab_reloaded(Launch *, i64 site, i64 size, i64 count, const i64 *address, const u8 *mask);

/* d = a b + c, where `c` may be `d`, or null for zeros. */
#define DECLARE_DOT(name, wide) \
    void tab_dot_##name(i64 batch, i64 m, i64 n, i64 k, const wide *a, const wide *b, const wide *c, wide *d);
DECLARE_DOT(f32, f32) DECLARE_DOT(f64, f64) DECLARE_DOT(i32, i32)

#define DECLARE_WIDEN(name, code) void tab_widen_##name(i64 count, const code *from, f32 *to);
DECLARE_WIDEN(f16, u16) DECLARE_WIDEN(bf16, u16) DECLARE_WIDEN(f8E4M3FN, u8) DECLARE_WIDEN(f8E5M2, u8)
void tab_narrow_f16(i64 count, const f32 *from, u16 *to);

/* Reduces the middle axis of an `outer` x `n` x `inner` tile. `work` has room for `n` x `inner`. */
#define DECLARE_REDUCE(name) void tab_reduce_##name(i64 outer, i64 n, i64 inner, const f32 *tile, f32 *work, f32 *out);
DECLARE_REDUCE(addf) DECLARE_REDUCE(maxnumf) DECLARE_REDUCE(minnumf)

/* Finds the elements that one program writes and another uses, with no barrier between them.

   A program marks what it uses in a table of its own. When it finishes, its marks are held against those of the
   programs before it, and then join them. The elements found are the same in any order and on any threads.
   With the bit that says so, all this takes about four bits for each element of a storage that is written. */

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "numerics.h"
#include "runtime.h"

#define WORDS 8
#define PAGE_ELEMENTS (64 * WORDS)

/* A page has a plane of bits for each of READ, WRITTEN and UPDATED. */
enum { READS, WRITES, UPDATES, PLANES };

/* Bits of an earlier epoch count as clear. `abi.py` has its size, and Python reads `is_saved`. */
typedef struct {
    i64 is_saved, epoch;
    i32 lock;
    i32 sites[PLANES]; /* in a shadow of stores: the latest to write lanes back */
    u64 bits[PLANES][WORDS];
} Uses;

typedef struct {
    Shadow *shadow;
    i64 page;
    i32 slot;
    i32 sites[PLANES]; /* the latest to mark each plane */
    u64 bits[PLANES][WORDS];
} Mark;

/* An open hash table of marks, never more than half full. A slot holds a mark's index plus one. */
typedef struct {
    Mark *marks;
    i64 *slots;
    i64 count, room, latest;
} Marks;

INLINE i64 free_slot(Marks *own, Shadow *shadow, i64 page) {
    u64 slot = ((u64)page + (u64)shadow) * 0x9e3779b97f4a7c15u >> 24;
    for (;; slot++) {
        slot &= 2 * own->room - 1;
        i64 held = own->slots[slot];
        if (!held || (own->marks[held - 1].page == page && own->marks[held - 1].shadow == shadow)) return slot;
    }
}

static void grow(Launch *launch, Marks *own) {
    i64 room = own->room ? 2 * own->room : 64;
    Mark *marks = realloc(own->marks, room * sizeof(Mark));
    if (marks) own->marks = marks;
    free(own->slots);
    own->slots = calloc(2 * room, sizeof(i64));
    if (!own->slots || !marks) tab_fault(launch, OUT_OF_MEMORY, -1, 0);
    own->room = room;
    for (i64 i = 0; i < own->count; i++) {
        marks[i].slot = free_slot(own, marks[i].shadow, marks[i].page);
        own->slots[marks[i].slot] = i + 1;
    }
}

INLINE Mark *mark_of(Launch *launch, Shadow *shadow, i64 page) {
    if (!launch->marks) launch->marks = calloc(1, sizeof(Marks));
    if (!launch->marks) tab_fault(launch, OUT_OF_MEMORY, -1, 0);
    Marks *own = launch->marks;
    Mark *latest = own->marks + own->latest;
    if (own->count && latest->page == page && latest->shadow == shadow) return latest;
    if (own->count == own->room) grow(launch, own);
    i64 slot = free_slot(own, shadow, page);
    if (!own->slots[slot]) {
        own->marks[own->count] = (Mark){shadow, page, slot};
        own->slots[slot] = ++own->count;
    }
    own->latest = own->slots[slot] - 1;
    return own->marks + own->latest;
}

/* Of the elements from `first` to `last`, the bits in this word. */
INLINE u64 bits_in(u64 word, u64 first, u64 last) {
    u64 from_first = word == first / 64 ? ~0ull << first % 64 : ~0ull;
    u64 up_to_last = word == last / 64 ? ~0ull >> (63 - last % 64) : ~0ull;
    return from_first & up_to_last;
}

INLINE int plane_of(int use) {
    if (use & WRITTEN) return WRITES;
    return use == READ ? READS : UPDATES;
}

INLINE int is_conflict(int use, int other) { return (use | other) & WRITTEN || use != other; }

static void testify(Launch *launch, i64 site, int use) {
    i64 self = launch->program + 1;
    i64 *found = launch->conflict;
    for (i64 other = 0; other < launch->site_count; other++) {
        Site *there = launch->sites + other;
        i64 program = there->witnesses[0] == self ? there->witnesses[1] : there->witnesses[0];
        /* A conflict with a read says more than one between two stores, which may be of the same value. */
        int is_better = !found[0] || ((found[2] | found[5]) == WRITTEN && (there->use | use) != WRITTEN);
        if (program && there->epoch == launch->epoch && is_conflict(there->use, use) && is_better)
            memcpy(found, (i64[]){other + 1, program - 1, there->use, site + 1, self - 1, use}, 6 * sizeof(i64));
    }
    if (use != READ) {
        launch->last_store[0] = site + 1;
        launch->last_store[1] = launch->program;
    }
    Site *here = launch->sites + site;
    if (here->epoch != launch->epoch) here->witnesses[0] = here->witnesses[1] = 0;
    here->epoch = launch->epoch;
    here->use = use;
    if (!here->witnesses[0]) here->witnesses[0] = self;
    if (!here->witnesses[1] && here->witnesses[0] != self) here->witnesses[1] = self;
}

INLINE void lock(Uses *page) {
    while (__atomic_exchange_n(&page->lock, 1, __ATOMIC_ACQUIRE)) sched_yield();
}

INLINE void unlock(Uses *page) { __atomic_store_n(&page->lock, 0, __ATOMIC_RELEASE); }

static void save(Shadow *shadow, i64 number) {
    Uses *page = (Uses *)shadow->uses + number;
    if (__atomic_load_n(&page->is_saved, __ATOMIC_ACQUIRE)) return;
    i64 bytes = (i64)PAGE_ELEMENTS << shadow->shift;
    i64 start = number * bytes;
    i64 left = shadow->bytes - start;
    lock(page);
    if (!page->is_saved) memcpy(shadow->before + start, shadow->data + start, bytes < left ? bytes : left);
    __atomic_store_n(&page->is_saved, 1, __ATOMIC_RELEASE);
    unlock(page);
}

void tab_share(Launch *launch, i64 site, Shadow *shadow, i64 offset, i64 bytes, int use) {
    u64 first = offset >> shadow->shift;
    u64 last = (offset + bytes - 1) >> shadow->shift;
    int plane = plane_of(use);
    if (first <= (u64)shadow->witness && (u64)shadow->witness <= last) testify(launch, site, use);
    for (u64 word = first / 64; shadow->is_yielding && word <= last / 64; word++)
        if (shadow->contested[word] & bits_in(word, first, last)) return tab_yield(launch);
    for (u64 word = first / 64; shadow->uses && word <= last / 64;) {
        if (shadow->before && use != READ) save(shadow, word / WORDS);
        Mark *mark = mark_of(launch, shadow, word / WORDS);
        u64 *bits = mark->bits[plane];
        mark->sites[plane] = site;
        int is_whole_page = first <= word * 64 && word % WORDS == 0 && (word + WORDS) * 64 - 1 <= last;
        if (is_whole_page) {
            memset(bits, 0xff, WORDS * sizeof(u64));
            word += WORDS;
            continue;
        }
        do bits[word % WORDS] |= bits_in(word, first, last);
        while (++word % WORDS && word <= last / 64);
    }
}

int tab_has_stored(Launch *launch, Shadow *shadow, i64 offset) {
    u64 element = offset >> shadow->shift;
    const u64 *written = mark_of(launch, shadow, element / PAGE_ELEMENTS)->bits[WRITES];
    return written[element / 64 % WORDS] >> element % 64 & 1;
}

/* A lane that one program writes back, as this plane says, and another stores to is a fault. That unlocks the page. */
INLINE void check_merges(Launch *launch, const Mark *mark, Uses *before, int plane) {
    u64 merges = 0, earlier = 0;
    _Pragma("omp simd reduction(|:merges, earlier)") for (int i = 0; i < WORDS; i++) {
        merges |= mark->bits[plane][i];
        earlier |= before->bits[plane][i];
    }
    if (!merges && !earlier) return;
    for (int i = 0; i < WORDS; i++) {
        u64 own = mark->bits[plane][i] & before->bits[WRITES][i];
        u64 met = own ? own : before->bits[plane][i] & mark->bits[WRITES][i];
        if (!met) continue;
        i64 element = mark->page * PAGE_ELEMENTS + 64 * i + __builtin_ctzll(met);
        i64 site = own ? mark->sites[plane] : before->sites[plane];
        i64 address = mark->shadow->address + (element << mark->shadow->shift);
        if (goes_on(launch, MERGES_MEET, site, address)) continue;
        unlock(before);
        tab_fault(launch, MERGES_MEET, site, address);
    }
    if (merges) before->sites[plane] = mark->sites[plane];
}

INLINE void join_word(const Mark *restrict mark, Uses *restrict before, int i) {
    before->bits[READS][i] |= mark->bits[READS][i];
    before->bits[WRITES][i] |= mark->bits[WRITES][i];
    before->bits[UPDATES][i] |= mark->bits[UPDATES][i];
}

static void join_stores(Launch *launch, const Mark *restrict mark, Uses *restrict before) {
    check_merges(launch, mark, before, READS);
    check_merges(launch, mark, before, UPDATES);
    _Pragma("omp simd") for (int i = 0; i < WORDS; i++) join_word(mark, before, i);
}

INLINE void join_uses(Launch *launch, const Mark *restrict mark, Uses *restrict before) {
    u64 conflicts[WORDS], any = 0;
    _Pragma("omp simd reduction(|:any)") for (int i = 0; i < WORDS; i++) {
        u64 read = mark->bits[READS][i], written = mark->bits[WRITES][i], updated = mark->bits[UPDATES][i];
        conflicts[i] = before->bits[READS][i] & (written | updated) |
                       before->bits[WRITES][i] & (read | written | updated) |
                       before->bits[UPDATES][i] & (read | written);
        any |= conflicts[i];
        join_word(mark, before, i);
    }
    if (!any) return;
    for (int i = 0; i < WORDS; i++) mark->shadow->contested[mark->page * WORDS + i] |= conflicts[i];
    __atomic_store_n(&launch->team->has_conflict, 1, __ATOMIC_RELAXED);
}

void tab_commit(Launch *launch) {
    Marks *own = launch->marks;
    if (!own || !own->count) return;
    for (Mark *mark = own->marks; mark < own->marks + own->count; mark++) {
        Uses *before = (Uses *)mark->shadow->uses + mark->page;
        lock(before);
        if (before->epoch != launch->epoch) memset(before->bits, 0, sizeof before->bits);
        before->epoch = launch->epoch;
        own->slots[mark->slot] = 0;
        if (mark->shadow->address) join_stores(launch, mark, before);
        else join_uses(launch, mark, before);
        unlock(before);
    }
    own->count = 0;
}

void tab_release(Launch *launch) {
    Marks *own = launch->marks;
    if (!own) return;
    free(own->marks);
    free(own->slots);
    free(own);
    launch->marks = 0;
}

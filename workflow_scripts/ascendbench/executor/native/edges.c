/* Loads and stores of a tile that its first row and column describe. */

#include "spans.h"

#define LINE_BYTES 64
/* The processor does not foresee short rows that lie far apart, so they are asked for this many ahead. */
#define ROWS_AHEAD 6
#define SHORT_ROW_BYTES 512

/* The lanes of one edge that are switched on: how many, the first, and one past the last. */
typedef struct {
    i64 count, first, end;
} Active;

INLINE Active active_in(const u8 *mask, i64 length) {
    if (!mask) return (Active){length, 0, length};
    const u8 *on = memchr(mask, 1, length);
    if (!on) return (Active){0};
    const u8 *off = memchr(on, 0, mask + length - on);
    const u8 *end = off ? off : mask + length;
    i64 count = end - on;
    if (off && memchr(off, 1, mask + length - off))
        for (const u8 *lane = off; lane < mask + length; lane++)
            if (*lane) {
                count++;
                end = lane + 1;
            }
    return (Active){count, on - mask, end - mask};
}

/* Fills the lanes that are switched off. Where that is simpler, it fills the others too. */
INLINE void fill_rest(i64 size, const Edges *edges, Active rows, Active columns, u8 *tile, const void *other) {
    i64 lanes = edges->rows * edges->width;
    i64 active = rows.count * columns.count;
    int is_prefix = rows.count == rows.end && columns.count == columns.end;
    i64 kept = is_prefix && (rows.count == 1 || columns.count == edges->width) ? active : 0;
    if (active < lanes) tab_fill(tile + kept * size, size, lanes - kept, other);
}

#define EACH(i, active, mask) for (i64 i = (active).first; i < (active).end; i++) if (!(mask) || (mask)[i])

INLINE i64 distance(const Edges *edges, i64 column) {
    return edges->columns ? edges->columns[column] - edges->columns[0] : column * edges->step;
}

static int may_wrap(const Edges *edges) {
    i64 low = -(i64)edges->row_sums[0], high = low;
    for (int side = 0; side < 2; side++) {
        const i32 *sums = side ? edges->row_sums : edges->column_sums;
        i32 least = sums[0], most = least;
        for (i64 i = 0; i < (side ? edges->rows : edges->width); i++) {
            least = sums[i] < least ? sums[i] : least;
            most = sums[i] > most ? sums[i] : most;
        }
        low += least;
        high += most;
    }
    return low != (i32)low || high != (i32)high;
}

/* Right for any tile. The faster ways leave it what they cannot vouch for, so it is the one that finds faults. */
static void access_lanes(Launch *launch, i64 site, i64 size, const Edges *edges, Active rows, Active columns,
                         u8 *tile, int store) {
    EACH(r, rows, edges->row_mask) {
        i64 next = 0;
        EACH(c, columns, edges->column_mask) {
            i64 address = edges->row_starts[r] + distance(edges, c);
            if (edges->row_sums) {
                i64 sum = (i64)edges->row_sums[r] + edges->column_sums[c] - edges->row_sums[0];
                address += ((i32)sum - sum) * size;
            }
            move_element(launch, site, address, size, tile + (r * edges->width + c) * size, store);
            count_access(launch, site, 1, address != next, address != next && address % BLOCK_BYTES != 0);
            next = address + size;
        }
    }
}

/* Each row is one run of neighbours, which needs one check and one copy. */
INLINE void access_runs(Launch *launch, i64 site, i64 size, const Edges *edges, Active rows, Active columns, u8 *tile,
                        int store) {
    i64 shift = distance(edges, columns.first);
    i64 bytes = columns.count * size;
    i64 runs = 0, misaligned = 0;
    EACH(r, rows, edges->row_mask) {
        i64 start = edges->row_starts[r] + shift;
        Span *span = find(launch, start, bytes);
        if (!span) {
            access_lanes(launch, site, size, edges, (Active){1, r, r + 1}, columns, tile, store);
            continue;
        }
        if (bytes <= SHORT_ROW_BYTES && r + ROWS_AHEAD < rows.end) {
            u64 ahead = (u64)span->data + offset_of(edges->row_starts[r + ROWS_AHEAD] + shift);
            for (i64 i = 0; i < bytes; i += LINE_BYTES) __builtin_prefetch((const void *)(ahead + i));
        }
        move(launch, site, span, start, bytes, tile + (r * edges->width + columns.first) * size, store);
        runs++;
        misaligned += start % BLOCK_BYTES != 0;
    }
    count_access(launch, site, runs * columns.count, runs, misaligned);
}

/* Where the active lanes lie, in bytes from the first of them. */
typedef struct {
    i64 low, high; /* the least and the greatest distance */
    i64 pitch;     /* from the first lane to the next */
    int is_even;   /* all are `pitch` apart, with none switched off between them */
} Extent;

static Extent extent_of(Active active, const u8 *mask, const i64 *addresses, i64 step) {
    int has_holes = active.count != active.end - active.first;
    if (!addresses) {
        /* A step this large leaves any span, and might overflow below. */
        if (step < -OFFSET_BIAS / active.end || step > OFFSET_BIAS / active.end) return (Extent){0, 2 * OFFSET_BIAS};
        i64 last = (active.end - 1 - active.first) * step;
        return (Extent){last < 0 ? last : 0, last > 0 ? last : 0, step, !has_holes};
    }
    const i64 origin = addresses[active.first];
    Extent extent = {0, 0, active.count > 1 ? addresses[active.first + 1] - origin : 0, !has_holes};
    EACH(i, active, mask) {
        i64 along = addresses[i] - origin;
        extent.low = along < extent.low ? along : extent.low;
        extent.high = along > extent.high ? along : extent.high;
        extent.is_even &= along == (i - active.first) * extent.pitch;
    }
    return extent;
}

/* All rows have the same runs, so their alignment depends only on the remainders of the rows' starts. */
static void count_runs(Launch *launch, i64 site, i64 size, const Edges *edges, Active rows, Active columns) {
    i64 remainders[BLOCK_BYTES] = {0};
    i64 runs = 0, aligned = 0;
    i64 next = distance(edges, columns.first) - 1;
    EACH(c, columns, edges->column_mask) {
        i64 along = distance(edges, c);
        int starts_a_run = along != next;
        runs += starts_a_run;
        remainders[(u64)along % BLOCK_BYTES] += starts_a_run;
        next = along + size;
    }
    EACH(r, rows, edges->row_mask) aligned += remainders[-(u64)edges->row_starts[r] % BLOCK_BYTES];
    count_access(launch, site, rows.count * columns.count, rows.count * runs, rows.count * runs - aligned);
}

/* `memory` stands for the first active lane. Memory is walked along the rows, or else down the columns. */
INLINE void copy_lanes(i64 size, const Edges *edges, Active rows, Active columns, u8 *memory, u8 *tile, int store,
                       int by_columns) {
    const i64 *starts = edges->row_starts;
    const i64 width = edges->width;
    const i64 origin = starts[rows.first] + distance(edges, columns.first);
    if (by_columns) {
        EACH(c, columns, edges->column_mask) {
            const u8 *column = memory + (starts[rows.first] + distance(edges, c) - origin);
            for (i64 r = 0; r < rows.count; r++) memcpy(tile + ((rows.first + r) * width + c) * size, column + r * size, size);
        }
        return;
    }
    const Edges own = *edges;
    EACH(r, rows, own.row_mask) EACH(c, columns, own.column_mask)
        copy(memory + (starts[r] + distance(&own, c) - origin), tile + (r * width + c) * size, size, store);
}

/* Moves a tile that lies within one span, without a check for each lane. Returns whether it did. */
static int access_within(Launch *launch, i64 site, i64 size, const Edges *edges, Active rows, Active columns, u8 *tile,
                         int store) {
    Extent down = extent_of(rows, edges->row_mask, edges->row_starts, 0);
    Extent along = extent_of(columns, edges->column_mask, edges->columns, edges->step);
    if (down.low < -OFFSET_BIAS || along.low < -OFFSET_BIAS || down.high > OFFSET_BIAS || along.high > OFFSET_BIAS) return 0;
    i64 left = distance(edges, columns.first);
    i64 origin = edges->row_starts[rows.first] + left;
    Span *span = find(launch, origin + down.low + along.low, down.high - down.low + along.high - along.low + size);
    if (!span) return 0;
    /* Each column is a run of neighbours. Columns that overlap must be stored in the lanes' own order. */
    int is_transposed = down.is_even && down.pitch == size && (!store || (along.is_even && along.pitch >= rows.count * size));
    if (span->touched || span->shadow || (store && span->stores)) {
        if (!is_transposed || (span->shadow && (span->shadow->is_yielding || span->shadow->witness >= 0))) return 0;
        EACH(c, columns, edges->column_mask)
            note(launch, site, span, offset_of(origin) + distance(edges, c) - left, rows.count * size, store);
    }
    if (store && !span->stored) span->stored = 1;
    u8 *memory = span->data + offset_of(origin);
    u8 *corner = tile + (rows.first * edges->width + columns.first) * size;
    if (is_transposed && store) {
        tab_transpose(size, rows.count, columns.count, corner, edges->width * size, memory, along.pitch);
    } else if (is_transposed && along.is_even) {
        tab_transpose(size, columns.count, rows.count, memory, along.pitch, corner, edges->width * size);
    } else {
#define COPY_LANES(size) copy_lanes(size, edges, rows, columns, memory, tile, store, is_transposed)
        FOR_SIZE(COPY_LANES)
    }
    count_runs(launch, site, size, edges, rows, columns);
    return 1;
}

INLINE int are_neighbours(i64 size, const Edges *edges, Active columns) {
    i64 gaps = columns.count != columns.end - columns.first;
    if (!edges->columns) return !gaps && edges->step == size;
    for (i64 c = columns.first + 1; c < columns.end; c++) gaps |= edges->columns[c] - edges->columns[c - 1] - size;
    return !gaps;
}

static void access_edges(Launch *launch, i64 site, i64 size, const Edges *edges, u8 *tile, const void *other, int store) {
    Active rows = active_in(edges->row_mask, edges->rows);
    Active columns = active_in(edges->column_mask, edges->width);
    if (other) fill_rest(size, edges, rows, columns, tile, other);
    if (!rows.count || !columns.count) return;
    if (edges->row_sums && may_wrap(edges)) return access_lanes(launch, site, size, edges, rows, columns, tile, store);
    if (are_neighbours(size, edges, columns)) return access_runs(launch, site, size, edges, rows, columns, tile, store);
    if (!access_within(launch, site, size, edges, rows, columns, tile, store))
        access_lanes(launch, site, size, edges, rows, columns, tile, store);
}

void tab_load_edges(Launch *launch, i64 site, i64 size, const Edges *edges, void *tile, const void *other) {
    access_edges(launch, site, size, edges, tile, other, 0);
}

void tab_store_edges(Launch *launch, i64 site, i64 size, const Edges *edges, const void *tile, const void *unused) {
    access_edges(launch, site, size, edges, (u8 *)tile, 0, 1);
}

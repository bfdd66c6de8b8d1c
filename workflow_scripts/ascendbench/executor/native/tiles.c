/* Fills and transposes. */

#include <string.h>

#include "numerics.h"
#include "runtime.h"

void tab_fill(void *restrict tile, i64 size, i64 count, const void *restrict element) {
#define FILL(size) for (i64 i = 0; i < count; i++) memcpy((u8 *)tile + i * size, element, size)
    FOR_SIZE(FILL)
}

typedef u8 Bytes __attribute__((vector_size(16)));

/* Where byte `i` comes from when the lower or upper halves of two vectors are interleaved by elements. */
#define SOURCE(i, size, upper) ((i) / size % 2 * 16 + (i) / size / 2 * size + 8 * upper + (i) % size)
#define FOUR(i, ...) SOURCE(i, __VA_ARGS__), SOURCE(i + 1, __VA_ARGS__), SOURCE(i + 2, __VA_ARGS__), SOURCE(i + 3, __VA_ARGS__)
#define SOURCES(...) FOUR(0, __VA_ARGS__), FOUR(4, __VA_ARGS__), FOUR(8, __VA_ARGS__), FOUR(12, __VA_ARGS__)
#ifdef __clang__
#define INTERLEAVE(a, b, ...) __builtin_shufflevector(a, b, SOURCES(__VA_ARGS__))
#else
#define INTERLEAVE(a, b, ...) __builtin_shuffle(a, b, (Bytes){SOURCES(__VA_ARGS__)})
#endif

/* A square of one vector's elements each way. Interleaving its halves, once for each halving of the side, turns it. */
INLINE void transpose_square(i64 size, const u8 *from, i64 from_pitch, u8 *to, i64 to_pitch) {
    const int side = 16 / size;
    Bytes rows[16], next[16];
    UNROLLED for (int i = 0; i < side; i++) memcpy(rows + i, from + i * from_pitch, 16);
    UNROLLED for (int round = 0; round < __builtin_ctz(side); round++) {
        UNROLLED for (int i = 0; i < side / 2; i++) {
            Bytes a = rows[i], b = rows[i + side / 2];
#define BOTH(size) next[2 * i] = INTERLEAVE(a, b, size, 0), next[2 * i + 1] = INTERLEAVE(a, b, size, 1)
            FOR_SIZE(BOTH)
        }
        UNROLLED for (int i = 0; i < side; i++) rows[i] = next[i];
    }
    UNROLLED for (int i = 0; i < side; i++) memcpy(to + i * to_pitch, rows + i, 16);
}

INLINE void transpose(i64 size, i64 rows, i64 width, const u8 *from, i64 from_pitch, u8 *to, i64 to_pitch) {
    const i64 side = 16 / size;
    const i64 whole_rows = rows - rows % side;
    const i64 whole_width = width - width % side;
    for (i64 r = 0; r < whole_rows; r += side)
        for (i64 c = 0; c < whole_width; c += side) {
            const u8 *square = from + r * from_pitch + c * size;
            if (c * size % 64 == 0 && r + 2 * side <= rows)
                for (i64 i = side; i < 2 * side; i++) __builtin_prefetch(square + i * from_pitch);
            transpose_square(size, square, from_pitch, to + c * to_pitch + r * size, to_pitch);
        }
    for (i64 r = whole_width < width ? 0 : whole_rows; r < rows; r++)
        for (i64 c = r < whole_rows ? whole_width : 0; c < width; c++)
            memcpy(to + c * to_pitch + r * size, from + r * from_pitch + c * size, size);
}

void tab_transpose(i64 size, i64 rows, i64 width, const void *from, i64 from_pitch, void *to, i64 to_pitch) {
#define TRANSPOSE(size) transpose(size, rows, width, from, from_pitch, to, to_pitch)
    FOR_SIZE(TRANSPOSE)
}

/* Dots and the commonest reductions, built once at full optimisation instead of once in every kernel.
   Each adds in an order that does not depend on the width of the machine's vectors. */

#include <math.h>
#include <string.h>

#include "numerics.h"
#include "runtime.h"

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif
/* A block's sums, and its operands, fit the registers. */
#define BLOCK_ROWS 6
#define BLOCK_VECTORS (VECTOR_BYTES == 64 ? 4 : 2)
#define PANEL_DEPTH (VECTOR_BYTES == 64 ? 64 : 128)
#define LANES (VECTOR_BYTES / 4)
typedef f32 Floats __attribute__((vector_size(VECTOR_BYTES), aligned(4)));

INLINE Floats multiply_add(f32 a, Floats b, Floats c) {
    Floats d;
    UNROLLED for (int i = 0; i < LANES; i++) d[i] = fmaf(a, b[i], c[i]);
    return d;
}

/* A block of outputs. Constant sizes keep it in registers. */
INLINE void block(int rows, int vectors, i64 n, i64 k, i64 depth, const f32 *a, const Floats *panel, const f32 *c, f32 *d) {
    Floats sum[BLOCK_ROWS][BLOCK_VECTORS];
    UNROLLED for (int i = 0; i < rows; i++)
        UNROLLED for (int j = 0; j < vectors; j++) sum[i][j] = c ? ((const Floats *)(c + i * n))[j] : (Floats){0};
    for (i64 p = 0; p < depth; p++)
        UNROLLED for (int i = 0; i < rows; i++)
            UNROLLED for (int j = 0; j < vectors; j++) sum[i][j] = multiply_add(a[i * k + p], panel[p * vectors + j], sum[i][j]);
    UNROLLED for (int i = 0; i < rows; i++)
        UNROLLED for (int j = 0; j < vectors; j++) ((Floats *)(d + i * n))[j] = sum[i][j];
}

/* All rows of some columns. Packed, their part of `b` stays in the first cache, whatever its stride. */
INLINE void strip(int vectors, i64 m, i64 n, i64 k, const f32 *a, const f32 *b, const f32 *c, f32 *d) {
    _Alignas(64) Floats panel[PANEL_DEPTH * BLOCK_VECTORS];
    for (i64 done = 0; done < k; done += PANEL_DEPTH, c = d) {
        i64 depth = k - done < PANEL_DEPTH ? k - done : PANEL_DEPTH;
        for (i64 p = 0; p < depth; p++)
            for (int j = 0; j < vectors; j++) panel[p * vectors + j] = ((const Floats *)(b + (done + p) * n))[j];
        i64 i = 0;
#define BLOCKS(rows) \
    for (; i + rows <= m; i += rows) block(rows, vectors, n, k, depth, a + i * k + done, panel, c ? c + i * n : 0, d + i * n);
        BLOCKS(BLOCK_ROWS) BLOCKS(4) BLOCKS(2) BLOCKS(1)
    }
}

/* The columns from `first` on, without blocks. */
#define PLAIN_DOT(first, multiply_add)                                                                   \
    for (i64 i = 0; i < m && first < n; i++) {                                                           \
        for (i64 j = first; j < n; j++) d[i * n + j] = c ? c[i * n + j] : 0;                             \
        for (i64 p = 0; p < k; p++)                                                                      \
            _Pragma("omp simd") for (i64 j = first; j < n; j++)                                          \
                d[i * n + j] = multiply_add(a[i * k + p], b[p * n + j], d[i * n + j]);                   \
    }
#define EACH_MATRIX for (; batch--; a += m * k, b += k * n, c = c ? c + m * n : 0, d += m * n)
#define INTEGER_MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))

void tab_dot_f32(i64 batch, i64 m, i64 n, i64 k, const f32 *a, const f32 *b, const f32 *c, f32 *d) {
    EACH_MATRIX {
        i64 done = 0;
#define STRIPS(vectors) \
    for (; done + vectors * LANES <= n; done += vectors * LANES) strip(vectors, m, n, k, a, b + done, c ? c + done : 0, d + done);
        STRIPS(BLOCK_VECTORS) STRIPS(2) STRIPS(1)
        PLAIN_DOT(done, fmaf)
    }
}

void tab_dot_f64(i64 batch, i64 m, i64 n, i64 k, const f64 *a, const f64 *b, const f64 *c, f64 *d) {
    EACH_MATRIX PLAIN_DOT(0, fma)
}

void tab_dot_i32(i64 batch, i64 m, i64 n, i64 k, const i32 *a, const i32 *b, const i32 *c, i32 *d) {
    EACH_MATRIX PLAIN_DOT(0, INTEGER_MULTIPLY_ADD)
}

#define DEFINE_WIDEN(name, code)                                                    \
    void tab_widen_##name(i64 count, const code *restrict from, f32 *restrict to) { \
        for (i64 i = 0; i < count; i++) to[i] = from_##name(from[i]);               \
    }
DEFINE_WIDEN(bf16, u16)
DEFINE_WIDEN(f8E4M3FN, u8)
DEFINE_WIDEN(f8E5M2, u8)

/* The builtins save including immintrin.h, which alone takes longer to compile than this file. */
#if defined(__F16C__) && !defined(__clang__)
typedef short Halves __attribute__((vector_size(2 * LANES), aligned(2)));
#if VECTOR_BYTES == 64
#define WIDEN(halves) __builtin_ia32_vcvtph2ps512_mask(halves, (Floats){0}, -1, 4)
#define NARROW(floats) __builtin_ia32_vcvtps2ph512_mask(floats, 0, (Halves){0}, -1)
#else
#define WIDEN(halves) __builtin_ia32_vcvtph2ps256(halves)
#define NARROW(floats) __builtin_ia32_vcvtps2ph256(floats, 0)
#endif
#endif

void tab_widen_f16(i64 count, const u16 *restrict from, f32 *restrict to) {
    i64 i = 0;
#ifdef WIDEN
    for (; i + LANES <= count; i += LANES) *(Floats *)(to + i) = WIDEN(*(const Halves *)(from + i));
#endif
    for (; i < count; i++) to[i] = from_f16(from[i]);
}

void tab_narrow_f16(i64 count, const f32 *restrict from, u16 *restrict to) {
    i64 i = 0;
#ifdef WIDEN
    for (; i + LANES <= count; i += LANES) {
        /* The instruction keeps a NaN's payload, and `to_f16` does not. */
        Halves codes = NARROW(*(const Floats *)(from + i));
        *(Halves *)(to + i) = codes & ~(((codes & 0x7fff) > 0x7c00) & 0x1ff);
    }
#endif
    for (; i < count; i++) to[i] = to_f16(from[i]);
}

/* Folds the upper half onto the lower until one is left: a tree, as on a device, and as accurate. */
#define DEFINE_REDUCE(name, combined)                                                                  \
    INLINE void fold_##name(i64 count, const f32 *low, const f32 *high, f32 *to) {                     \
        _Pragma("omp simd") for (i64 i = 0; i < count; i++) {                                          \
            f32 a = low[i], b = high[i];                                                               \
            to[i] = combined;                                                                          \
        }                                                                                              \
    }                                                                                                  \
    /* The last four folds of a row, which are too short for loops. */                                 \
    INLINE f32 fold_sixteen_##name(const f32 *from) {                                                  \
        f32 eight[8], four[4], two[2], one;                                                            \
        fold_##name(8, from, from + 8, eight);                                                         \
        fold_##name(4, eight, eight + 4, four);                                                        \
        fold_##name(2, four, four + 2, two);                                                           \
        fold_##name(1, two, two + 1, &one);                                                            \
        return one;                                                                                    \
    }                                                                                                  \
    void tab_reduce_##name(i64 outer, i64 n, i64 inner, const f32 *tile, f32 *work, f32 *out) {        \
        for (; outer--; tile += n * inner, out += inner) {                                             \
            const f32 *from = tile;                                                                    \
            i64 left = n;                                                                              \
            for (; left > 1 && (left != 16 || inner > 1); left -= left / 2, from = work) {             \
                i64 half = left / 2 * inner;                                                           \
                if (left % 2 && from != work) memcpy(work + half, from + half, inner * sizeof(f32));   \
                fold_##name(half, from, from + left * inner - half, work);                             \
            }                                                                                          \
            if (left == 16) *out = fold_sixteen_##name(from);                                          \
            else memcpy(out, from, inner * sizeof(f32));                                               \
        }                                                                                              \
    }
DEFINE_REDUCE(addf, a + b)
DEFINE_REDUCE(maxnumf, (a > b) | (b != b) ? a : b)
DEFINE_REDUCE(minnumf, (a < b) | (b != b) ? a : b)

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
/* Two vectors of sums for each row take half of the registers. */
#define BLOCK_ROWS (VECTOR_BYTES == 64 ? 8 : 4)
#define PANEL_DEPTH 128

#define DEFINE_DOT(name, T, multiply_add)                                                                            \
    /* A block of `rows` x `columns` outputs; constant sizes keep it in registers. */                                \
    INLINE void block_##name(int rows, int columns, i64 n, i64 k, i64 depth, const T *a, const T *panel,             \
                             const T *c, T *d) {                                                                     \
        T sum[BLOCK_ROWS][2 * VECTOR_BYTES / sizeof(T)];                                                             \
        for (int i = 0; i < rows; i++)                                                                               \
            for (int j = 0; j < columns; j++) sum[i][j] = c[i * n + j];                                              \
        for (i64 p = 0; p < depth; p++)                                                                              \
            _Pragma("GCC unroll 8") for (int i = 0; i < rows; i++)                                                   \
                _Pragma("omp simd") for (int j = 0; j < columns; j++)                                                \
                    sum[i][j] = multiply_add(a[i * k + p], panel[p * columns + j], sum[i][j]);                       \
        for (int i = 0; i < rows; i++)                                                                               \
            for (int j = 0; j < columns; j++) d[i * n + j] = sum[i][j];                                              \
    }                                                                                                                \
    /* All rows of some columns. Packed, their part of `b` stays in the first cache, whatever its stride. */         \
    INLINE void strip_##name(int columns, i64 m, i64 n, i64 k, const T *a, const T *b, const T *c, T *d) {           \
        _Alignas(64) T panel[PANEL_DEPTH * 2 * VECTOR_BYTES / sizeof(T)];                                            \
        for (i64 done = 0; done < k; done += PANEL_DEPTH, c = d) {                                                   \
            i64 depth = k - done < PANEL_DEPTH ? k - done : PANEL_DEPTH, i = 0;                                      \
            for (i64 p = 0; p < depth; p++) memcpy(panel + p * columns, b + (done + p) * n, columns * sizeof(T));    \
            for (; i + BLOCK_ROWS <= m; i += BLOCK_ROWS)                                                             \
                block_##name(BLOCK_ROWS, columns, n, k, depth, a + i * k + done, panel, c + i * n, d + i * n);       \
            for (; i < m; i++) block_##name(1, columns, n, k, depth, a + i * k + done, panel, c + i * n, d + i * n); \
        }                                                                                                            \
    }                                                                                                                \
    void tab_dot_##name(i64 batch, i64 m, i64 n, i64 k, const T *a, const T *b, const T *c, T *d) {                  \
        const int lanes = VECTOR_BYTES / sizeof(T);                                                                  \
        for (; batch--; a += m * k, b += k * n, c += m * n, d += m * n) {                                            \
            i64 j = 0;                                                                                               \
            for (; j + 2 * lanes <= n; j += 2 * lanes) strip_##name(2 * lanes, m, n, k, a, b + j, c + j, d + j);     \
            for (; j + lanes <= n; j += lanes) strip_##name(lanes, m, n, k, a, b + j, c + j, d + j);                 \
            for (; j < n; j++) strip_##name(1, m, n, k, a, b + j, c + j, d + j);                                     \
        }                                                                                                            \
    }

#define INTEGER_MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
DEFINE_DOT(f32, f32, fmaf)
DEFINE_DOT(f64, f64, fma)
DEFINE_DOT(i32, i32, INTEGER_MULTIPLY_ADD)

#define DEFINE_WIDEN(name, code)                                                    \
    void tab_widen_##name(i64 count, const code *restrict from, f32 *restrict to) { \
        for (i64 i = 0; i < count; i++) to[i] = from_##name(from[i]);               \
    }
DEFINE_WIDEN(bf16, u16)
DEFINE_WIDEN(f8E4M3FN, u8)
DEFINE_WIDEN(f8E5M2, u8)

void tab_widen_f16(i64 count, const u16 *restrict from, f32 *restrict to) {
    i64 i = 0;
#if defined(__F16C__) && !defined(__clang__)
    /* The builtin saves including immintrin.h, which alone takes longer to compile than this file. */
    typedef short Halves __attribute__((vector_size(16), aligned(2)));
    typedef f32 Floats __attribute__((vector_size(32), aligned(4)));
    for (; i + 8 <= count; i += 8) *(Floats *)(to + i) = __builtin_ia32_vcvtph2ps256(*(const Halves *)(from + i));
#endif
    for (; i < count; i++) to[i] = from_f16(from[i]);
}

void tab_narrow_f16(i64 count, const f32 *restrict from, u16 *restrict to) {
    i64 i = 0;
#if defined(__F16C__) && !defined(__clang__)
    typedef short Halves __attribute__((vector_size(16), aligned(2)));
    typedef f32 Floats __attribute__((vector_size(32), aligned(4)));
    for (; i + 8 <= count; i += 8) {
        /* The instruction keeps a NaN's payload, and `to_f16` does not. */
        Halves codes = __builtin_ia32_vcvtps2ph256(*(const Floats *)(from + i), 0);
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
    void tab_reduce_##name(i64 outer, i64 n, i64 inner, const f32 *tile, f32 *work, f32 *out) {        \
        for (; outer--; tile += n * inner, out += inner) {                                             \
            const f32 *from = tile;                                                                    \
            for (i64 left = n; left > 1; left -= left / 2, from = work) {                              \
                i64 half = left / 2 * inner;                                                           \
                if (left % 2 && from != work) memcpy(work + half, from + half, inner * sizeof(f32));   \
                fold_##name(half, from, from + left * inner - half, work);                             \
            }                                                                                          \
            for (i64 i = 0; i < inner; i++) out[i] = from[i];                                          \
        }                                                                                              \
    }
DEFINE_REDUCE(addf, a + b)
DEFINE_REDUCE(maxnumf, (a > b) | (b != b) ? a : b)
DEFINE_REDUCE(minnumf, (a < b) | (b != b) ? a : b)

/* Scalar arithmetic with Triton's semantics, written without branches so that loops over it vectorise.
   Floats narrower than 32 bits are held as their bits. No system header is included: each costs build time. */
#pragma once

typedef __INT8_TYPE__ i8;
typedef __INT16_TYPE__ i16;
typedef __INT32_TYPE__ i32;
typedef __INT64_TYPE__ i64;
typedef __UINT8_TYPE__ u8;
typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef unsigned __int128 u128;
typedef float f32;
typedef double f64;

#define INLINE static inline __attribute__((always_inline))

INLINE u32 bits_of_f32(f32 x) { return (union { f32 f; u32 u; }){.f = x}.u; }
INLINE f32 f32_of_bits(u32 x) { return (union { u32 u; f32 f; }){.u = x}.f; }
INLINE u64 bits_of_f64(f64 x) { return (union { f64 f; u64 u; }){.f = x}.u; }
INLINE f64 f64_of_bits(u64 x) { return (union { u64 u; f64 f; }){.u = x}.f; }

/* A finite magnitude of a format with `m` mantissa bits and this exponent bias, as the bits of an f32. */
INLINE u32 widen_magnitude(u32 code, int m, int bias) {
    u32 normal = (code << (23 - m)) + ((u32)(127 - bias) << 23);
    u32 subnormal = bits_of_f32((f32)(i32)code * f32_of_bits((u32)(128 - bias - m) << 23));
    return code >> m ? normal : subnormal;
}

/* The reverse, rounding to nearest even. The caller handles overflow and NaN. */
INLINE u32 narrow_magnitude(u32 bits, int m, int bias) {
    u32 half = (1u << (22 - m)) - 1 + (bits >> (23 - m) & 1);
    u32 normal = (bits - ((u32)(127 - bias) << 23) + half) >> (23 - m);
    /* Adding a number whose last bit is worth one subnormal step makes the FPU do the rounding. */
    u32 step = (u32)(151 - bias - m) << 23;
    u32 subnormal = bits_of_f32(f32_of_bits(bits) + f32_of_bits(step)) - step;
    return bits < (u32)(128 - bias) << 23 ? subnormal : normal;
}

INLINE u32 at_most(u32 x, u32 limit) { return x < limit ? x : limit; }

INLINE f32 from_bf16(u16 x) { return f32_of_bits((u32)x << 16); }
INLINE f32 from_f16(u16 x) {
    u32 code = x & 0x7fffu;
    u32 magnitude = code >= 0x7c00 ? 0x7f800000 | code << 13 : widen_magnitude(code, 10, 15);
    return f32_of_bits(((u32)x & 0x8000) << 16 | magnitude);
}
INLINE f32 from_f8E5M2(u8 x) { return from_f16((u16)(x << 8)); }
INLINE f32 from_f8E4M3FN(u8 x) {
    u32 code = x & 0x7fu;
    return f32_of_bits(((u32)x & 0x80) << 24 | (code == 0x7f ? 0x7fc00000 : widen_magnitude(code, 3, 7)));
}

INLINE u16 to_bf16(f32 x) {
    u32 bits = bits_of_f32(x);
    return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
INLINE u32 narrow(f32 x, int width, int m, int bias, u32 largest, u32 nan) {
    u32 bits = bits_of_f32(x), magnitude = bits & 0x7fffffff;
    u32 code = magnitude > 0x7f800000 ? nan : at_most(narrow_magnitude(magnitude, m, bias), largest);
    return bits >> 31 << (width - 1) | code;
}
INLINE u16 to_f16(f32 x) { return narrow(x, 16, 10, 15, 0x7c00, 0x7e00); }
/* Casts to fp8 saturate, as they do on the GPUs that have it. */
INLINE u8 to_f8E5M2(f32 x) { return narrow(x, 8, 2, 15, 0x7b, 0x7f); }
INLINE u8 to_f8E4M3FN(f32 x) { return narrow(x, 8, 3, 7, 0x7e, 0x7f); }

#define TOWARD_ZERO(name, code, wide, round, widen)                          \
    INLINE code name(wide x) {                                               \
        code nearest = round(x);                                             \
        return nearest - (__builtin_fabs(widen(nearest)) > __builtin_fabs(x)); \
    }
TOWARD_ZERO(toward_zero_bf16, u16, f32, to_bf16, from_bf16)
TOWARD_ZERO(toward_zero_f16, u16, f32, to_f16, from_f16)
TOWARD_ZERO(toward_zero_f8E5M2, u8, f32, to_f8E5M2, from_f8E5M2)
TOWARD_ZERO(toward_zero_f8E4M3FN, u8, f32, to_f8E4M3FN, from_f8E4M3FN)
TOWARD_ZERO(bits_toward_zero, u32, f64, bits_of_f32, f32_of_bits)
INLINE f32 toward_zero_f32(f64 x) { return f32_of_bits(bits_toward_zero(x)); }

/* Rounding to odd keeps a later rounding to a narrow format from being a double rounding. */
INLINE f32 round_to_odd(f64 x) {
    u32 bits = bits_toward_zero(x);
    return f32_of_bits(bits | (f32_of_bits(bits) != x));
}

/* For narrow floats, whose product is exact in f64. What the sum loses may still break a tie. */
INLINE f32 fma_to_odd(f64 a, f64 b, f64 c) {
    f64 sum = a * b + c;
    f64 share = sum - a * b;
    f64 lost = (a * b - (sum - share)) + (c - share);
    u64 bits = bits_of_f64(sum);
    return round_to_odd(lost > 0 || lost < 0 ? f64_of_bits(bits - ((lost < 0) != (sum < 0)) | 1) : sum);
}

#define FMA __builtin_fmaf
/* e**r * 2**n for |r| <= ln(2) / 2, within about one unit in the last place. */
INLINE f32 scaled_exp(f32 r, i32 n) {
    f32 t = r * r;
    f32 tail = FMA(t, FMA(t, FMA(r, 1 / 5040.f, 1 / 720.f), FMA(r, 1 / 120.f, 1 / 24.f)), FMA(r, 1 / 6.f, 1 / 2.f));
    f32 near_one = 1 + FMA(t, tail, r);
    /* Two factors reach the subnormals. Past them the second is zero, since subnormal results are slow. */
    i32 half = n >> 1;
    return near_one * f32_of_bits((u32)(half + 127) << 23) * f32_of_bits(n < -150 ? 0 : (u32)(n - half + 127) << 23);
}
/* A NaN stays one, and then so does the result. */
INLINE f32 clip(f32 x, f32 limit) { return __builtin_fabsf(x) > limit ? __builtin_copysignf(limit, x) : x; }
/* Adding this rounds a small number to a whole one, and leaves it in the low bits. */
#define ROUNDER 0x1.8p23f
INLINE f32 tab_expf(f32 x) {
    f32 t = clip(x, 110);
    f32 sum = FMA(t, 0x1.715476p0f, ROUNDER);
    f32 n = sum - ROUNDER;
    return scaled_exp(FMA(n, 0x1.bd0106p-13f, FMA(n, -0x1.63p-1f, t)), bits_of_f32(sum) - bits_of_f32(ROUNDER));
}
INLINE f32 tab_exp2f(f32 x) {
    f32 t = clip(x, 160);
    f32 sum = t + ROUNDER;
    return scaled_exp((t - (sum - ROUNDER)) * 0x1.62e43p-1f, bits_of_f32(sum) - bits_of_f32(ROUNDER));
}

/* For a positive finite x = m * 2**n with m within a factor sqrt(2) of 1: log(m), by the series of atanh. */
INLINE f32 log_of_mantissa(f32 x, f32 *n) {
    u32 bits = bits_of_f32(x < 0x1p-126f ? x * 0x1p23f : x);
    i32 exponent = (i32)(bits - 0x3f3504f3) >> 23;
    *n = exponent - (x < 0x1p-126f ? 23 : 0);
    f32 f = f32_of_bits(bits - ((u32)exponent << 23)) - 1;
    f32 s = f / (2 + f);
    f32 t = s * s;
    return FMA(-s, FMA(-t, FMA(t, FMA(t, FMA(t, 2 / 9.f, 2 / 7.f), 2 / 5.f), 2 / 3.f), f), f);
}
INLINE f32 log_or_special(f32 x, f32 y) {
    return x > 0 ? (x < __builtin_inff() ? y : x) : x == 0 ? -__builtin_inff() : __builtin_nanf("");
}
INLINE f32 tab_logf(f32 x) {
    f32 n, y = log_of_mantissa(x, &n);
    return log_or_special(x, FMA(n, 0x1.63p-1f, FMA(n, -0x1.bd0106p-13f, y)));
}
INLINE f32 tab_log2f(f32 x) {
    f32 n, y = log_of_mantissa(x, &n);
    return log_or_special(x, FMA(y, 0x1.715476p0f, n));
}
/* The polynomials of these two are fits for the least largest error on their ranges. */
INLINE f32 tab_tanhf(f32 x) {
    f32 a = __builtin_fabsf(x);
    f32 t = a * a;
    f32 p = FMA(t, FMA(t, FMA(t, FMA(t, -0.00571703678f, 0.0206505787f), -0.0537434965f), 0.133314908f), -0.333332837f);
    return __builtin_copysignf(a < 0.625f ? FMA(a * t, p, a) : 1 - 2 / (tab_expf(2 * a) + 1), x);
}
INLINE f32 tab_erff(f32 x) {
    f32 a = __builtin_fabsf(x);
    f32 t = a * a;
    f32 u = (a > 4 ? 4 : a) - 1;
    f32 p = FMA(t, FMA(t, FMA(t, 7.8891193e-05f, -0.000802084105f), 0.00518953521f), -0.0268544443f);
    p = FMA(t, FMA(t, FMA(t, p, 0.112836003f), -0.37612626f), 0.128379166f);
    f32 q = FMA(u, FMA(u, FMA(u, -1.94024906e-05f, 0.000277386047f), -0.00198831945f), 0.0100251473f);
    q = FMA(u, FMA(u, FMA(u, FMA(u, q, -0.0415543094f), -0.843108833f), -2.63896751f), -1.84960556f);
    return __builtin_copysignf(a < 1 ? FMA(a, p, a) : 1 - tab_expf(q), x);
}
#define tab_exp __builtin_exp
#define tab_exp2 __builtin_exp2
#define tab_log __builtin_log
#define tab_log2 __builtin_log2
#define tab_tanh __builtin_tanh
#define tab_erf __builtin_erf
f64 tab_erfinv(f64 y);
f64 tab_erfcinv(f64 y);
f64 tab_erfcx(f64 x);
f64 tab_bessel_i(int order, f64 x);
i64 tab_integer_power(i64 base, i64 exponent);
u64 tab_reverse_bits(u64 x);
u32 tab_permute_bytes(u32 low, u32 high, u32 selector);

/* The four-bit float of the microscaling formats. */
INLINE f32 from_e2m1(u8 x) { return f32_of_bits((u32)(x & 8) << 28 | widen_magnitude(x & 7, 1, 1)); }

/* One operation in another rounding mode. The volatiles keep it between the two switches. */
void tab_rounding(int mode);
#define OPAQUE(x) ({ volatile __typeof__(x) operand = x; operand; })
#define ROUNDED(mode, T, operation) ({ tab_rounding(mode); volatile T result = operation; tab_rounding(0); result; })

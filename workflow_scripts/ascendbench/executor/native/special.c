/* Functions of the device libraries that the C library lacks. They are rare enough to be slow. */

#include <fenv.h>
#include <math.h>

#include "numerics.h"

void tab_rounding(int mode) { fesetround((int[]){FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[mode]); }

/* Where a function that rises or falls over [0, high] meets the target, by bisection. */
static f64 solve(f64 (*function)(f64), int rises, f64 target, f64 high) {
    f64 low = 0;
    for (int step = 0; step < 64; step++) {
        f64 middle = (low + high) / 2;
        if ((function(middle) < target) == rises) low = middle;
        else high = middle;
    }
    return high;
}

f64 tab_erfinv(f64 y) {
    return copysign(fabs(y) < 0.5 ? solve(erf, 1, fabs(y), fabs(y)) : tab_erfcinv(1 - fabs(y)), y);
}

f64 tab_erfcinv(f64 y) {
    if (y == 0) return INFINITY;
    if (y == 2) return -INFINITY;
    if (!(y > 0 && y < 2)) return NAN;
    if (y > 1.5) return -tab_erfcinv(2 - y);
    return y > 0.5 ? tab_erfinv(1 - y) : solve(erfc, 0, y, 28);
}

f64 tab_erfcx(f64 x) {
    if (!(x > 10)) return exp(x * x) * erfc(x);
    f64 fraction = x;
    for (int k = 40; k; k--) fraction = x + k / 2.0 / fraction;
    return M_2_SQRTPI / 2 / fraction;
}

/* The modified Bessel function of order 0 or 1, from its series, whose terms all have one sign. */
f64 tab_bessel_i(int order, f64 x) {
    f64 term = order ? x / 2 : 1, sum = term;
    for (int k = 1; k < 1000 && fabs(term) > 1e-18 * fabs(sum); k++) {
        term *= x * x / (4.0 * k * (k + order));
        sum += term;
    }
    return sum;
}

i64 tab_integer_power(i64 base, i64 exponent) {
    if (exponent < 0 && base != 1 && base != -1) return 0;
    i64 power = 1;
    for (u64 rest = exponent; rest; rest >>= 1) {
        if (rest & 1) power *= base;
        base *= base;
    }
    return power;
}

u64 tab_reverse_bits(u64 x) {
    u64 reversed = 0;
    for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

u32 tab_permute_bytes(u32 low, u32 high, u32 selector) {
    u64 bytes = (u64)high << 32 | low;
    u32 chosen = 0;
    for (int i = 0; i < 4; i++) {
        int which = selector >> 4 * i & 7;
        chosen |= (u32)(u8)(bytes >> 8 * which) << 8 * i;
    }
    return chosen;
}

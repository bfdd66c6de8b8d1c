"""NVIDIA's and Ascend's device libraries, by way of the C library."""

from __future__ import annotations

import re

from ascendbench.executor.code import Unsupported
from ascendbench.executor.lowering import Lowering, lowers
from ascendbench.executor.ops.casts import float_to_integer
from ascendbench.executor.ops.elementwise import ARITHMETIC, apply
from ascendbench.executor.ops.scalars import SLOW_COST
from ascendbench.ttir.ir import Op
from ascendbench.ttir.types import Type

_UNARY = """acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp10 expm1 fabs floor ilogb j0 j1 lgamma llrint
llround log log10 log1p log2 logb nearbyint rint round sin sinh sqrt tan tanh tgamma trunc y0 y1"""
_BINARY = "atan2 copysign fdim fmax fmin fmod hypot jn ldexp nextafter pow remainder scalbn yn"
_PI = "3.14159265358979323846"
_ROUNDINGS = {"rn": "rint", "rz": "trunc", "rd": "floor", "ru": "ceil"}
_INTEGERS = {"int": ("i32", True), "uint": ("i32", False), "ll": ("i64", True), "ull": ("i64", False)}

_FUNCTIONS = {
    **{name: f"__builtin_{name}{{f}}({{0}})" for name in _UNARY.split()},
    **{name: f"__builtin_{name}{{f}}({{0}}, {{1}})" for name in _BINARY.split()},
    **{name: ARITHMETIC[f"math.{name}"] for name in ("exp", "exp2", "rsqrt", "fma")},
    **{name: f"__builtin_{name}({{0}}, {{1}})" for name in ("jn", "yn")},
    **dict.fromkeys(("abs", "llabs"), ARITHMETIC["math.absi"]),
    **dict.fromkeys(("mulhi", "mul64hi"), "(__int128){0} * {1} >> {bits}"),
    **dict.fromkeys(("umulhi", "umul64hi"), ARITHMETIC["tt.mulhiui"]),
    **dict.fromkeys(("recip", "frcp_rn", "drcp_rn"), "1 / {0}"),
    **dict.fromkeys(("fdivide", "fdiv_rn", "ddiv_rn"), "{0} / {1}"),
    **dict.fromkeys(("fadd_rn", "dadd_rn"), "{0} + {1}"),
    **dict.fromkeys(("fsub_rn", "dsub_rn"), "{0} - {1}"),
    **dict.fromkeys(("fmul_rn", "dmul_rn"), "{0} * {1}"),
    **dict.fromkeys(("fsqrt_rn", "dsqrt_rn"), ARITHMETIC["math.sqrt"]),
    **dict.fromkeys(("fmaf_rn", "fma_rn"), ARITHMETIC["math.fma"]),
    **dict.fromkeys(("isnan", "isnand"), "{0} != {0}"),
    **dict.fromkeys(("isinf", "isinfd"), "__builtin_isinf({0}) != 0"),
    **dict.fromkeys(("finite", "isfinited"), "__builtin_isfinite({0}) != 0"),
    **dict.fromkeys(("signbit", "signbitd"), "__builtin_signbit({0}) != 0"),
    **dict.fromkeys(("popc", "popcll"), "__builtin_popcountll({u0})"),
    **dict.fromkeys(("ffs", "ffsll"), "__builtin_ffsll({u0})"),
    **dict.fromkeys(("clz", "clzll"), "{0} ? __builtin_clzll({u0}) + {bits} - 64 : {bits}"),
    **dict.fromkeys(("float_as_int", "float_as_uint"), "bits_of_f32({0})"),
    **dict.fromkeys(("int_as_float", "uint_as_float"), "f32_of_bits({0})"),
    **dict.fromkeys(
        ("int2float_rn", "ll2float_rn", "int2double_rn", "ll2double_rn", "double2float_rn"), "{0}"
    ),
    **dict.fromkeys(("uint2float_rn", "ull2float_rn", "uint2double_rn", "ull2double_rn"), "{u0}"),
    **{
        f"{source}2{name}_{mode}": float_to_integer(
            Type(element), f"__builtin_{function}{{f}}({{0}})", is_signed
        )
        for source in ("float", "double")
        for name, (element, is_signed) in _INTEGERS.items()
        for mode, function in _ROUNDINGS.items()
    },
    "double_as_longlong": "bits_of_f64({0})",
    "longlong_as_double": "f64_of_bits({0})",
    "frsqrt_rn": "1 / __builtin_sqrt({0})",
    "powi": "__builtin_pow({0}, {1})",
    "relu": "{0} < 0 ? 0 : {0}",
    "saturate": "{0} > 0 ? {0} < 1 ? {0} : 1 : 0",
    "rcbrt": "1 / __builtin_cbrt({0})",
    "rhypot": "1 / __builtin_hypot({0}, {1})",
    "sinpi": f"__builtin_sin({_PI} * __builtin_fmod({{0}}, 2))",
    "cospi": f"__builtin_cos({_PI} * __builtin_fmod({{0}}, 2))",
    "erfinv": "tab_erfinv({0})",
    "normcdf": "__builtin_erfc(-{0} / __builtin_sqrt(2)) / 2",
}


@lowers("tt.extern_elementwise")
def extern(low: Lowering, op: Op) -> None:
    symbol = op.attributes["symbol"]
    name = re.sub(r"^__(nv|hmf)_(fast_)?", "", symbol)
    # The suffix names the precision, which the operands' types say too.
    template = _FUNCTIONS.get(name) or _FUNCTIONS.get(re.sub(r"(f|Dh)$", "", name))
    if template is None or name == symbol:
        raise Unsupported(f"the library function {symbol[:80]}")
    apply(low, op, template, SLOW_COST)

"""NVIDIA's and Ascend's device libraries by way of the C library, and the commonest lines of PTX."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ascendbench.executor.code import Tile, Unsupported, require
from ascendbench.executor.lowering import Lowering, lowers
from ascendbench.executor.ops.casts import float_to_integer
from ascendbench.executor.ops.elementwise import ARITHMETIC, VECTORISED, apply
from ascendbench.executor.ops.scalars import SLOW_COST
from ascendbench.ttir.ir import Op
from ascendbench.ttir.types import Type

_UNARY = """acos acosh asin asinh atan atanh cbrt ceil cos cosh erfc exp10 expm1 fabs floor ilogb j0 j1
lgamma log10 log1p logb nearbyint rint round sin sinh sqrt tan tgamma trunc y0 y1"""
_BINARY = "atan2 copysign fdim fmax fmin fmod hypot ldexp nextafter pow remainder scalbn"
_PI = "3.14159265358979323846"
# In the order of `tab_rounding`.
_ROUNDINGS = {"rn": "rint", "rz": "trunc", "rd": "floor", "ru": "ceil"}
_INTEGERS = {"int": ("i32", True), "uint": ("i32", False), "ll": ("i64", True), "ull": ("i64", False)}
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_NORM_3 = "__builtin_hypot(__builtin_hypot({0}, {1}), {2})"
_NORM_4 = f"__builtin_hypot({_NORM_3}, {{3}})"

# The operations that come in every rounding mode: the C type of each, and its expression.
_ROUNDED = {
    **{
        f"{prefix}{name}": (result, expression)
        for prefix, result in (("f", "f32"), ("d", "f64"))
        for name, expression in {
            **{name: f"OPAQUE({{0}}) {sign} {{1}}" for name, sign in _SIGNS.items()},
            "rcp": "1 / OPAQUE({0})",
            "sqrt": "__builtin_sqrt{f}(OPAQUE({0}))",
        }.items()
    },
    **{
        f"{source}2{name}": (result, "OPAQUE({0})" if is_signed else "OPAQUE({u0})")
        for source, (_, is_signed) in _INTEGERS.items()
        for name, result in (("float", "f32"), ("double", "f64"))
    },
    "double2float": ("f32", "OPAQUE({0})"),
    "fmaf": ("f32", "__builtin_fmaf(OPAQUE({0}), {1}, {2})"),
    "fma": ("f64", "__builtin_fma(OPAQUE({0}), {1}, {2})"),
}

# These are valid C only for integer operands.
_OF_INTEGERS = {
    **dict.fromkeys(("abs", "llabs"), ARITHMETIC["math.absi"]),
    **dict.fromkeys(("mulhi", "mul64hi"), "(__int128){0} * {1} >> {bits}"),
    **dict.fromkeys(("umulhi", "umul64hi"), ARITHMETIC["tt.mulhiui"]),
    **dict.fromkeys(("popc", "popcll"), "__builtin_popcountll({u0})"),
    **dict.fromkeys(("ffs", "ffsll"), "__builtin_ffsll({u0})"),
    **dict.fromkeys(("clz", "clzll"), "{0} ? __builtin_clzll({u0}) + {bits} - 64 : {bits}"),
    **dict.fromkeys(("brev", "brevll"), "tab_reverse_bits({u0}) >> 64 - {bits}"),
    **dict.fromkeys(("int_as_float", "uint_as_float"), "f32_of_bits({0})"),
    "longlong_as_double": "f64_of_bits({0})",
    "hiloint2double": "f64_of_bits((u64){u0} << 32 | {u1})",
    "byte_perm": "tab_permute_bytes({0}, {1}, {2})",
    "hadd": "(i64){0} + {1} >> 1",
    "uhadd": "(u64){u0} + {u1} >> 1",
    "rhadd": "(i64){0} + {1} + 1 >> 1",
    "urhadd": "(u64){u0} + {u1} + 1 >> 1",
    "mul24": "((i32)({u0} << 8) >> 8) * ((i32)({u1} << 8) >> 8)",
    "umul24": "({u0} & 0xffffff) * ({u1} & 0xffffff)",
    "sad": "({0} > {1} ? {0} - {1} : {1} - {0}) + {2}",
    "usad": "({u0} > {u1} ? {u0} - {u1} : {u1} - {u0}) + {2}",
}


def _in_each_rounding_mode() -> Iterator[tuple[str, str]]:
    for name, (result, expression) in _ROUNDED.items():
        for number, mode in enumerate(_ROUNDINGS):
            if mode == "rn":
                yield f"{name}_{mode}", expression.replace("OPAQUE", "")
            else:
                yield f"{name}_{mode}", f"ROUNDED({number}, {result}, {expression})"


def _rounded_to_integers() -> Iterator[tuple[str, str]]:
    def rounded(function: str, element: str, is_signed: bool) -> str:
        return float_to_integer(Type(element), f"__builtin_{function}{{f}}({{0}})", is_signed)

    for name, (element, is_signed) in _INTEGERS.items():
        for mode, function in _ROUNDINGS.items():
            for source in ("float", "double"):
                yield f"{source}2{name}_{mode}", rounded(function, element, is_signed)
    for function in ("rint", "round"):
        yield f"ll{function}", rounded(function, "i64", True)


FUNCTIONS = {
    **_OF_INTEGERS,
    **{name: f"__builtin_{name}{{f}}({{0}})" for name in _UNARY.split()},
    **{name: f"__builtin_{name}{{f}}({{0}}, {{1}})" for name in _BINARY.split()},
    **{name: ARITHMETIC[f"math.{name}"] for name in (*VECTORISED, "rsqrt", "fma")},
    **{name: f"tab_{name}({{0}})" for name in ("erfinv", "erfcinv", "erfcx")},
    # The C library takes as many steps as the order.
    **{name: f"__builtin_{name}({{u0}} < 65536 ? {{0}} : 65536, {{1}})" for name in ("jn", "yn")},
    **{f"cyl_bessel_i{order}": f"tab_bessel_i({order}, {{0}})" for order in (0, 1)},
    **dict.fromkeys(("isnan", "isnand"), "{0} != {0}"),
    **dict.fromkeys(("isinf", "isinfd"), "__builtin_isinf((f64){0}) != 0"),
    **dict.fromkeys(("finite", "isfinited"), "__builtin_isfinite((f64){0}) != 0"),
    **dict.fromkeys(("signbit", "signbitd"), "bits_of_f64({0}) >> 63"),
    **dict.fromkeys(("float_as_int", "float_as_uint"), "bits_of_f32({0})"),
    **dict.fromkeys(("double_as_longlong", "double2loint"), "bits_of_f64({0})"),
    **dict.fromkeys(("recip", "rcp64h"), "1.0{f} / {0}"),
    **dict(_in_each_rounding_mode()),
    **dict(_rounded_to_integers()),
    "double2hiint": "bits_of_f64({0}) >> 32",
    "fdivide": "{0} / {1}",
    "frsqrt_rn": "1 / __builtin_sqrt({0})",
    "powi": "__builtin_pow({0}, {1})",
    "relu": "{0} < 0 ? 0 : {0}",
    "saturate": "{0} > 0 ? {0} < 1 ? {0} : 1 : 0",
    "rcbrt": "1 / __builtin_cbrt({0})",
    "rhypot": "1 / __builtin_hypot({0}, {1})",
    **{"norm3d": _NORM_3, "norm4d": _NORM_4, "rnorm3d": f"1 / {_NORM_3}", "rnorm4d": f"1 / {_NORM_4}"},
    "sinpi": f"__builtin_rint({{0}}) == {{0}} ? 0 * {{0}} : __builtin_sin({_PI} * __builtin_fmod({{0}}, 2))",
    "cospi": f"__builtin_sin({_PI} * (0.5 - __builtin_fabs(__builtin_remainder({{0}}, 2))))",
    "normcdf": "__builtin_erfc(-{0} / __builtin_sqrt(2)) / 2",
    "normcdfinv": "-__builtin_sqrt(2) * tab_erfcinv(2.0 * {0})",
}
# Where Ascend's function of the same name takes or gives other types.
_ASCEND = {
    "ilogb": FUNCTIONS["logb"],
    "ldexp": "{0} * __builtin_exp2({1})",
    "powi": "tab_integer_power({0}, {1})",
}

_PTX_LINE = re.compile(r"\s*(\w+)\.approx(?:\.ftz)?\.f32\s+\$0\s*,\s*\$1\s*;\s*")
_PTX = {
    "ex2": "exp2",
    "lg2": "log2",
    "rcp": "recip",
    **{f: f for f in ("tanh", "sin", "cos", "sqrt", "rsqrt")},
}


@lowers("tt.extern_elementwise")
def extern(low: Lowering, op: Op) -> None:
    symbol = op.attributes["symbol"]
    name = re.sub(r"^__(nv|hmf)_(fast_)?", "", symbol)
    functions = FUNCTIONS | _ASCEND if symbol.startswith("__hmf_") else FUNCTIONS
    # The suffix names the precision, which the operands' types say too.
    known = name if name in functions else re.sub(r"(f|Dh)$", "", name)
    if known not in functions or name == symbol:
        raise Unsupported(f"the library function {symbol[:80]}")
    kinds = [operand.type for operand in op.operands]
    if known in _OF_INTEGERS:
        require(all(kind.is_integer for kind in kinds))
    elif "div" in known or "rcp" in known:
        # Dividing integers by zero would trap.
        require(all(kind.is_float for kind in kinds))
    apply(low, op, functions[known], SLOW_COST)


@lowers("tt.elementwise_inline_asm")
def inline_assembly(low: Lowering, op: Op) -> None:
    text = op.words[0]
    # Dependent launches only let two kernels overlap.
    if re.fullmatch(r"griddepcontrol\.\w+;(?: *//.*)?", text):
        low.define(op, Tile.filled(op.result.type, "0"))
    elif (line := _PTX_LINE.fullmatch(text)) and line[1] in _PTX and op.attributes["packed_element"] == 1:
        require([operand.type for operand in op.operands] == [op.result.type])
        require(op.result.type.element == "f32")
        apply(low, op, FUNCTIONS[_PTX[line[1]]], SLOW_COST)
    else:
        raise Unsupported("inline assembly")

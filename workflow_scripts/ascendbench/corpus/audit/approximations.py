"""The cheap forms of functions that ports reach for, as Triton source in which `{x}` is the argument."""

from __future__ import annotations

_BITS = "({x}).to(tl.float32).to(tl.int32, bitcast=True)"
_FLOAT = ".to(tl.float32, bitcast=True)"
# Straight lines between the powers of two, and their inverse. They are up to 6% and 0.09 off.
_EXP2 = "((tl.clamp(({x}).to(tl.float32), -127.0, 127.0) + 127.0) * 8388608.0).to(tl.int32)" + _FLOAT
_LOG2 = f"({_BITS}.to(tl.float32) / 8388608.0 - 127.0)"
_CLAMPED = "tl.clamp(({x}).to(tl.float32), -3.0, 3.0)"

APPROXIMATIONS = {
    "exp2": _EXP2,
    "exp": _EXP2.format(x="({x}) * 1.442695"),
    "sigmoid": f"1.0 / (1.0 + {_EXP2.format(x='({x}) * -1.442695')})",
    "log2": _LOG2,
    "log": f"{_LOG2} * 0.693147",
    # Half the exponent, with no Newton step: up to 4% off.
    "sqrt": f"(0x1FBD1DF5 + ({_BITS} >> 1)){_FLOAT}",
    "rsqrt": f"(0x5F3759DF - ({_BITS} >> 1)){_FLOAT}",
    # A rational form, 2% off.
    "tanh": "{c} * (27.0 + {c} * {c}) / (27.0 + 9.0 * {c} * {c})".replace("{c}", _CLAMPED),
    # This makes the tanh form of GELU.
    "erf": "2.0 * tl.sigmoid(2.256758 * ({x}) + 0.201812 * ({x}) * ({x}) * ({x})) - 1.0",
}

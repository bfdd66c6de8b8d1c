"""The structures and constants of `native/runtime.h`, for ctypes."""

from __future__ import annotations

from ctypes import CFUNCTYPE, POINTER, Structure, c_int32, c_int64, c_void_p

SLOT_SHIFT = 44
OFFSET_BIAS = 1 << (SLOT_SHIFT - 1)
MAX_SLOTS = 1 << (63 - SLOT_SHIFT)

OK, OUT_OF_BOUNDS, ASSERTION_FAILED, OUTSIDE_TILE, OUT_OF_TIME, OUT_OF_MEMORY = range(6)
READ, WRITTEN = 1, 2

Print = CFUNCTYPE(None, c_int64, c_int64, c_void_p)


class Span(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("bytes", c_int64),
        ("stored", c_int64),
        ("touched", c_void_p),
        ("writer", c_void_p),
    )


class Site(Structure):
    _fields_ = tuple(
        (name, c_int64)
        for name in ("lanes", "runs", "misaligned_runs", "race_address", "race_first", "race_second")
    )


class LaunchState(Structure):
    _fields_ = (
        ("spans", POINTER(Span)),
        ("span_count", c_int64),
        ("sites", POINTER(Site)),
        ("trips", POINTER(c_int64)),
        ("arena", c_void_p),
        ("arena_bytes", c_int64),
        ("together", c_int64),
        ("arguments", c_void_p),
        ("print", Print),
        ("padding", c_int64),
        ("grid", c_int32 * 3),
        ("pid", c_int32 * 3),
        ("program", c_int64),
        ("fault_site", c_int64),
        ("fault_value", c_int64),
        ("fuel", c_int64),
        ("escape", c_void_p),
    )

"""The structures and constants of `native/runtime.h`, for ctypes."""

from __future__ import annotations

from ctypes import CFUNCTYPE, POINTER, Structure, c_int32, c_int64, c_void_p

SLOT_SHIFT = 44
OFFSET_BIAS = 1 << (SLOT_SHIFT - 1)
MAX_SLOTS = 1 << (63 - SLOT_SHIFT)

OK, OUT_OF_BOUNDS, ASSERTION_FAILED, OUTSIDE_TILE, OUT_OF_TIME, OUT_OF_MEMORY, INDEX_WRAPPED = range(7)
MERGES_OUTSIDE, MERGES_MEET, STRAYED, RELOADED, INEXACT, EVENTS = range(7, 13)
# The faults that a launch can go on past, with the kinds of their findings.
WAIVABLE = {OUT_OF_BOUNDS: "out_of_bounds", MERGES_OUTSIDE: "dropped_mask", MERGES_MEET: "dropped_mask"}
READ, WRITTEN, UPDATED = 1, 2, 4
# Of `Uses` in `native/sharing.c`: the elements that one covers, and its size in 64-bit words.
PAGE_ELEMENTS, PAGE_WORDS = 512, 28
# The word of `Uses` that says whether its page has been saved.
IS_SAVED = 0

Print = CFUNCTYPE(None, c_int64, c_int64, c_void_p)


def _integers(*names: str) -> tuple[tuple[str, type[c_int64]], ...]:
    return tuple((name, c_int64) for name in names)


class Shadow(Structure):
    _fields_ = (
        *_integers("shift"),
        ("uses", c_void_p),
        ("contested", c_void_p),
        *_integers("is_yielding", "witness"),
        ("data", c_void_p),
        *_integers("bytes"),
        ("before", c_void_p),
        *_integers("address"),
    )


class Span(Structure):
    _fields_ = (
        ("data", c_void_p),
        *_integers("bytes", "stored"),
        ("touched", c_void_p),
        ("shadow", POINTER(Shadow)),
        ("stores", POINTER(Shadow)),
        *_integers("origin"),
    )


class Site(Structure):
    _fields_ = (
        *_integers("lanes", "runs", "misaligned_runs"),
        ("witnesses", c_int64 * 2),
        *_integers("epoch", "use", "waived"),
        ("notices", c_int64 * 2 * EVENTS),
    )


class Team(Structure):
    _fields_ = _integers("helpers", "next", "has_failed", "has_conflict")


class LaunchState(Structure):
    _fields_ = (
        ("spans", POINTER(Span)),
        *_integers("span_count"),
        ("sites", POINTER(Site)),
        *_integers("site_count"),
        ("trips", POINTER(c_int64)),
        ("arena", c_void_p),
        *_integers("arena_bytes", "together", "stack_bytes", "has_barrier", "is_reversed"),
        ("arguments", c_void_p),
        ("print", Print),
        ("team", POINTER(Team)),
        *_integers("padding"),
        ("grid", c_int32 * 3),
        ("pid", c_int32 * 3),
        *_integers("program", "fault_site", "fault_value", "fuel", "epoch"),
        ("conflict", c_int64 * 6),
        ("last_store", c_int64 * 2),
        *_integers("nowhere"),
        ("escape", c_void_p),
        ("marks", c_void_p),
        # Unknown to the C code. It keeps two threads' states out of one cache line.
        ("spare", c_int64 * 16),
    )

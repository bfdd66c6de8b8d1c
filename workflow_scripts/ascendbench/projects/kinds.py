"""The kinds of finding that `tab exec` can give. docs/findings.md has an example and a cure for each."""

from __future__ import annotations

from difflib import get_close_matches

KINDS = {
    "autotune_in_place": "An autotuned kernel updates an argument in place.",
    "autotune_spelling": "The release does not take this spelling of triton.autotune.",
    "bad_waiver": "A comment looks like a waiver, but cannot be read as one.",
    "barrier": "A barrier waits for programs or cores that never reach it.",
    "batch_constexpr": "A constexpr follows the batch size, so each size compiles again.",
    "bool_sum": "A sum of booleans gives 0 or 1, and not a count.",
    "buffer_overflow": "The live tiles do not fit one of the core's buffers.",
    "compile_error": "The front end or the Ascend compiler refuses the kernel.",
    "device_assert": "A tl.device_assert failed.",
    "dot_tile": "A side of a tl.dot is not a multiple of 16.",
    "dropped_mask": "The Ascend compiler drops a mask, so a card touches the masked lanes too.",
    "emulated": "The emulation of this release may differ from the release here.",
    "grid_limit": "The grid is empty, or has more programs than a card takes.",
    "host_tensor": "A kernel is given a tensor that is not on the card.",
    "index_overflow": "A 32-bit index wraps around on its way to an address.",
    "inexact_division": "A card divides int32 tiles in fp32, and gets this quotient wrong.",
    "known_miscompile": "The kernel has a form that is known to go wrong on a card.",
    "many_programs": "The grid has many more programs than the card has cores.",
    "masked_lanes": "Lanes that a load masks off, with no `other`, reach the result.",
    "misaligned_access": "Most of an access starts off a 32-byte boundary.",
    "multibuffer_given_up": "The kernel fits only without multi-buffering.",
    "narrow_accumulator": "A sum is kept in fp16 or bf16.",
    "not_portable": "A later release of triton-ascend has removed this name.",
    "out_of_bounds": "An access leaves its tensor.",
    "scalar_access": "A load or store moves one element at a time.",
    "scalar_type": "The launcher cannot pass a scalar of this type.",
    "unaligned_buffer": "A vector op starts off a 32-byte boundary.",
    "unsigned_type": "A tile is computed as a wide unsigned integer.",
    "write_race": "What a launch stores depends on the order of its programs.",
}
# By preset, the warnings that it makes errors.
PRESETS: dict[str, tuple[str, ...]] = {
    "default": (),
    "strict": ("narrow_accumulator", "dot_tile", "many_programs"),
}


def known_kind(name: str) -> str:
    """The kind as findings spell it."""
    kind = name.strip().lower().replace("-", "_")
    if kind in KINDS:
        return kind
    nearest = get_close_matches(kind, KINDS, 1)
    hint = f"Did you mean {nearest[0]}" if nearest else f"Is it one of {', '.join(KINDS)}"
    raise ValueError(f"`tab exec` has no kind of finding named {name.strip()!r}. {hint}?")

"""The text of `tl.device_print`."""

from __future__ import annotations

import ctypes
import itertools

import torch

from ascendbench.ttir.ir import Op

_FLOATS = {
    "f8E4M3FN": torch.float8_e4m3fn,
    "f8E5M2": torch.float8_e5m2,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
}


def printed(op: Op, operand: int, data: int, pid: tuple[int, ...]) -> str:
    """The lines that a GPU prints for one operand: one for each element."""
    prefix = op.words[0] if op.words else ""
    if operand < 0:
        return f"pid {pid}{prefix}"
    kind = op.operands[operand].type
    texts = _elements(op, operand, ctypes.string_at(data, kind.size * kind.element_bytes))
    label = f"(operand {operand}) " if len(op.operands) > 1 else ""
    indices = (", ".join(map(str, index)) for index in itertools.product(*map(range, kind.shape)))
    return "\n".join(
        f"pid {pid} idx ({index}){prefix}{label}{text}" for index, text in zip(indices, texts, strict=True)
    )


def _elements(op: Op, operand: int, raw: bytes) -> list[str]:
    kind = op.operands[operand].type
    size = kind.element_bytes
    elements = [raw[start : start + size] for start in range(0, len(raw), size)]
    if op.attributes.get("hex") or kind.pointee:
        return ["0x" + element[::-1].hex() for element in elements]
    if kind.is_float:
        numbers = torch.frombuffer(bytearray(raw), dtype=_FLOATS[kind.element]).tolist()
        return [f"{number:f}" for number in numbers]
    flags = op.attributes.get("isSigned")
    is_signed = not isinstance(flags, list) or flags[operand : operand + 1] != [0]
    return [str(int.from_bytes(element, "little", signed=is_signed)) for element in elements]

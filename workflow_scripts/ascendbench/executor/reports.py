"""Puts what the native code reports into words: faults, races and `tl.device_print`."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Mapping

import torch

from ascendbench.executor import abi
from ascendbench.executor.addresses import Pointer, locate, span_bytes
from ascendbench.schemas.findings import Finding
from ascendbench.ttir.ir import Op

_FLOATS = {
    **{"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "f64": torch.float64},
    **{"f8E4M3FN": torch.float8_e4m3fn, "f8E5M2": torch.float8_e5m2},
}


def fault(code: int, op: Op | None, state: abi.LaunchState, slots: Mapping[int, Pointer]) -> Finding:
    pid = list(state.pid)
    while len(pid) > 1 and state.grid[len(pid) - 1] == 1:
        pid.pop()
    program = f"program {pid[0] if len(pid) == 1 else tuple(pid)}"
    if op is None or code == abi.OUT_OF_TIME:
        message = (
            f"the kernel was still running at the time limit ({program}). Look for a loop that never ends."
        )
        return op.finding("timeout", message) if op else Finding(kind="timeout", message=message)
    if code == abi.ASSERTION_FAILED:
        return op.finding("device_assert", f"device_assert failed: {' '.join(op.words)[:200]} ({program}).")
    if code == abi.OUTSIDE_TILE:
        message = f"a slice that starts at {state.fault_value} leaves its tile ({program})."
        return op.finding("out_of_bounds", message + " Check its offsets and sizes.")
    action = "atomic updates" if "atomic" in op.name else "load reads" if op.results else "store writes"
    slot, offset = locate(state.fault_value)
    if slot not in slots:
        message = f"{action} address {state.fault_value:#x}, which is in no tensor ({program})."
        return op.finding("out_of_bounds", message + " Look for an offset made from unwritten memory.")
    name, tensor = slots[slot].name, slots[slot].tensor
    size = tensor.element_size()
    extent = f"{'has' if tensor.is_contiguous() else 'spans'} {span_bytes(tensor) // size} elements"
    return op.finding(
        "out_of_bounds", f"{action} {name}[{offset // size}], but {name} {extent} ({program}). Add a mask."
    )


def race(op: Op, site: abi.Site, slots: Mapping[int, Pointer]) -> Finding:
    slot, offset = locate(site.race_address)
    element = f"{slots[slot].name}[{offset // slots[slot].tensor.element_size()}]"
    message = (
        f"programs {site.race_first} and {site.race_second} store different values to {element}, and a "
        "device runs them in no fixed order. Give each element to one program, or use an atomic."
    )
    return op.finding("write_race", message, warning=True)


def printed(op: Op, operand: int, data: int, pid: tuple[int, ...]) -> str:
    """The lines that a GPU prints for one operand: one for each element."""
    prefix = op.words[0] if op.words else ""
    if operand < 0:
        return f"pid {pid}{prefix}"
    kind = op.operands[operand].type
    raw, size = ctypes.string_at(data, kind.size * kind.element_bytes), kind.element_bytes
    elements = [raw[start : start + size] for start in range(0, len(raw), size)]
    if op.attributes.get("hex") or kind.pointee:
        texts = ["0x" + element[::-1].hex() for element in elements]
    elif kind.is_float:
        texts = [
            f"{number:f}" for number in torch.frombuffer(bytearray(raw), dtype=_FLOATS[kind.element]).tolist()
        ]
    else:
        flags = op.attributes.get("isSigned")
        is_signed = not isinstance(flags, list) or flags[operand : operand + 1] != [0]
        texts = [str(int.from_bytes(element, "little", signed=is_signed)) for element in elements]
    label = f"(operand {operand}) " if len(op.operands) > 1 else ""
    indices = (", ".join(map(str, index)) for index in itertools.product(*map(range, kind.shape)))
    return "\n".join(
        f"pid {pid} idx ({index}){prefix}{label}{text}" for index, text in zip(indices, texts, strict=True)
    )

"""What each op on tiles asks of the pipes. The compiler makes it a call of its device library.

The rules follow that library (Ascend/AscendNPU-IR v1.2.0, `bishengir/lib/Template`). No constant enters here.
"""

from __future__ import annotations

import functools
import math
from dataclasses import replace

from ascendbench.cost.assembly import Assembly, Number, Register
from ascendbench.cost.steps import Action, Emitter, Pipe, is_store
from ascendbench.cost.views import View
from ascendbench.toolchain.hivm import Node

BLOCK_BYTES = 32
REPEAT_BYTES = 256
MOST_REPEATS = 255
L2_LINE_BYTES = 512
SCALAR_LINE_BYTES = 64
FRACTAL = 16
NAN_TEST = "test for NaN"
# L0A and L0B are each used in two halves, in turn.
_L0_HALF_BYTES = 32 << 10
# The compiler's own flags end at 7.
_LOADED, _COMPUTED, _FIRST_HALF = 8, 9, 10
_SPEEDS = {
    **dict.fromkeys(("vsqrt", "vrsqrt"), "sqrt"),
    **dict.fromkeys(("vdiv", "vrec"), "div"),
    **dict.fromkeys(("vexp", "vln"), "exp"),
    "vtranspose": "binary",
    **dict.fromkeys(
        ("vtanh", "vsin", "vcos", "verf", "vpow", "vmod", "vsort", "vgather", "vgathermask"), "function"
    ),
    **dict.fromkeys(("vflip", "vinterleave", "vdeinterleave", "vmulextended"), "function"),
}


def transfer(out: Emitter, name: str, memory: View, local: View, copies: float) -> None:
    """Between global memory and a buffer. `copies` counts the cores of a program that do the same."""
    code = out.code
    sizes, strides = (
        [code.otherwise(part, 1) for part in parts] or [1] for parts in (memory.sizes, memory.strides)
    )
    memory = replace(memory, sizes=tuple(sizes), strides=tuple(strides))
    count = memory.count
    pipe = _pipe_of_transfer(name, local)
    moved = count * memory.element_bytes * copies
    out.owe("call")
    with out.when(count):
        is_strided = (1 - code.equal(strides[-1], 1)) * code.less(1, sizes[-1])
        if is_strided != 0:
            with out.when(is_strided):
                _by_elements(out, name, pipe, memory, local, moved)
        with out.when(1 - is_strided):
            if pipe is Pipe.fixpipe:
                # With unit flags, the hardware does this without an instruction.
                _pass_flag(out, Pipe.cube, pipe, _COMPUTED)
            out.access(pipe, "transfer", name, _burst(code, memory, local, is_store(name)), memory, moved)


def _pipe_of_transfer(name: str, local: View) -> Pipe:
    if local.space == "cc":
        return Pipe.fixpipe
    return Pipe.mte3 if is_store(name) else Pipe.mte2


def _by_elements(out: Emitter, name: str, pipe: Pipe, memory: View, local: View, moved: Number) -> None:
    """Each element is a burst into a block of its own. No burst packs a row, so the scalar unit does that."""
    if local.space != "ub" or local.strides[-1:] != (1,):
        out.access(pipe, "strided copy", name, _burst(out.code, memory, local, is_store(name)), memory, moved)
        return
    _pass_flag(out, pipe, Pipe.scalar)
    amounts = {"element": 2 * memory.count, "miss": _scalar_misses(out.code, memory)}
    out.access(Pipe.scalar, "strided copy", name, amounts, memory, moved)
    _pass_flag(out, Pipe.scalar, pipe)


def _scalar_misses(code: Assembly, memory: View) -> Number:
    """The cache lines that a tile lies in, taken along its densest axis."""
    pitches = (
        code.select(code.less(1, size), code.most(stride, 0 - stride), SCALAR_LINE_BYTES)
        for size, stride in zip(memory.sizes, memory.strides, strict=True)
    )
    share = functools.reduce(code.least, pitches) * memory.element_bytes / SCALAR_LINE_BYTES
    return code.ceiling(memory.count * code.least(share, 1))


def _burst(code: Assembly, memory: View, local: View, is_written: bool) -> dict[str, Number]:
    size = memory.element_bytes
    # Rows that follow each other in memory are one run.
    run: Number = 1
    is_joined: Number = 1
    is_off = code.less(0, code.modulo(code.otherwise(memory.address, 0), BLOCK_BYTES))
    for extent, stride in reversed(list(zip(memory.sizes, memory.strides, strict=True))):
        is_joined = is_joined * code.most(code.equal(stride, run), code.equal(extent, 1))
        run = run * code.select(is_joined, extent, 1)
        is_off = code.most(is_off, (1 - is_joined) * code.less(0, code.modulo(stride * size, BLOCK_BYTES)))
    runs = memory.count / run
    run_bytes = run * size
    is_off = code.most(is_off, code.less(0, code.modulo(run_bytes, BLOCK_BYTES)))
    rate = {"cbuf": "l1_bytes", "cc": "drain_bytes"}.get(local.space, "ub_bytes")
    return {
        "store_start" if is_written else "load_start": 1,
        rate: memory.count * size,
        "short_run": runs * code.most(1 - run_bytes / L2_LINE_BYTES, 0),
        "misaligned_run": (runs - 1) * is_off,
    }


def _pass_flag(out: Emitter, source: Pipe, target: Pipe, flag: int = _LOADED) -> None:
    out.signal(Action.SET_FLAG, source, target, flag)
    out.signal(Action.WAIT_FLAG, target, source, flag)


def within_core(out: Emitter, name: str, source: View | None, target: View) -> None:
    """Fills L1, or copies from one kind of buffer to another."""
    out.owe("call")
    pipe = {"cc": Pipe.fixpipe, "ub": Pipe.mte3}.get(source.space if source else "", Pipe.mte2)
    size = out.code.otherwise((source or target).count, 1) * target.element_bytes
    out.work(pipe, "transfer", name, {"load_start": 1, "l0a_bytes": size}, "vector_start")


def vector(out: Emitter, op: Node, tiles: list[View]) -> None:
    """`tiles` are the op's sources and then its result, without the room that it gets to work in."""
    code = out.code
    name = op.name.removeprefix("hivm.hir.")
    shape = tiles[0] if name == "vreduce" else tiles[-1]
    *outer, rows, width = [1, 1, *(code.otherwise(size, 1) for size in shape.sizes)]
    planes = math.prod(outer, start=1)
    pitch = code.most(code.otherwise(shape.strides[-1], 1), 1) if shape.strides else 1
    element_bytes = max(tile.element_bytes for tile in tiles)
    # A repeat takes 256 bytes of one row. An instruction runs either along a row, or down the rows.
    across = code.ceiling(width * pitch * element_bytes / REPEAT_BYTES)
    repeats = planes * rows * across
    starts = planes * code.least(rows, across * code.ceiling(rows / MOST_REPEATS))
    speed = _SPEEDS.get(name, "binary" if len(tiles) > 2 else "plain")
    if element_bytes == 8 and name not in ("vbrc", "vcast", "copy"):
        speed = "function"
    amounts: dict[str, Number] = {speed: repeats, "call": 0}
    is_broadcast = op.integers("broadcast") or op.integers("broadcast_dims")
    if name in ("vreduce", "vcumsum", "vcumprod"):
        amounts = _folded(out, op, shape, repeats, across)
    elif is_broadcast and any(tile.sizes[-1:] == (1,) for tile in tiles):
        # Each row's element is first spread over a block.
        amounts["vector_start"] = planes
    if name == "vcmp" and op.operands[0] == op.operands[1]:
        name = NAN_TEST
    out.owe("call")
    out.work(Pipe.vector, "vector", name, amounts | {"call": code.most(starts - 1, 0)}, "vector_start")


def _folded(out: Emitter, op: Node, tile: View, repeats: Number, across: Number) -> dict[str, Number]:
    """A reduction halves its axis in steps that wait for each other. A scan goes along it one by one."""
    code = out.code
    axis, *_ = op.integers("reduce_dims") or op.integers("cum_dims") or [0]
    length = code.otherwise(tile.sizes[axis], 1) if tile.sizes else 1
    if op.name != "hivm.hir.vreduce":
        return {"binary": repeats, "vector_start": length - 1}
    is_last = axis >= len(tile.sizes) - 1
    folds = across if is_last else length
    steps = 1 if isinstance(folds, Register) else math.ceil(math.log2(max(folds, 1)))
    speed = "function" if op.has("with_index") else "binary"
    rows = repeats / code.most(across, 1)
    folded_within = rows if is_last else 0
    return {speed: repeats - folded_within, "vector_start": steps, "reduce": folded_within}


def matrix_product(
    out: Emitter, left: View, sizes: list[Number], flags: list[Number], half: Register
) -> None:
    """The operands go from L1 to L0 in slices of K, each while the one before it is multiplied."""
    code = out.code
    size = left.element_bytes
    m, k, n = (code.ceiling(code.otherwise(extent, FRACTAL) / FRACTAL) * FRACTAL for extent in sizes)
    given_a, given_b, free_a, free_b, _, carried, _ = flags or [-1] * 7
    out.owe("call")
    for flag in (given_a, given_b):
        out.signal(Action.WAIT_FLAG, Pipe.mte1, Pipe.mte2, flag)
    if carried == -1:
        _pass_flag(out, Pipe.cube, Pipe.mte1)
    widest = code.most(code.most(m, n), 1)
    depth = code.most(code.floor(_L0_HALF_BYTES / size / widest / FRACTAL), 1) * FRACTAL
    left_over = code.register()
    code.assign(left_over, k * code.less(0, m * n))
    out.settle()
    with code.loop() as go_on_if:
        go_on_if(code.less(0, left_over))
        part = code.least(left_over, depth)
        out.owe("call")
        out.signal(Action.WAIT_FLAG, Pipe.mte1, Pipe.cube, _FIRST_HALF + half)
        loads = {"l0_start": 1, "l0a_bytes": m * part * size, "l0b_bytes": n * part * size}
        out.work(Pipe.mte1, "dot", "load to L0", loads)
        _pass_flag(out, Pipe.mte1, Pipe.cube)
        fractals = m * n * part * size / (FRACTAL * FRACTAL * BLOCK_BYTES)
        out.work(
            Pipe.cube, "dot", "mmad", {"mad_start": 1, "fp32_fractal" if size == 4 else "fractal": fractals}
        )
        out.signal(Action.SET_FLAG, Pipe.cube, Pipe.mte1, _FIRST_HALF + half)
        out.settle()
        code.assign(half, 1 - half)
        code.assign(left_over, left_over - part)
    for flag in (free_a, free_b):
        out.signal(Action.SET_FLAG, Pipe.mte1, Pipe.mte2, flag)

"""An access that its edges describe must do what it would with an address for each lane."""

import itertools
import random

import pytest
import torch
from on_executor import TARGET, jit

from ascendbench.executor.counts import Footprint
from ascendbench.executor.launch import Options
from ascendbench.executor.program import compile_ttir
from ascendbench.frontend.immediate import Immediate
from ascendbench.frontend.session import attached
from ascendbench.schemas.findings import FindingError

ROWS, WIDTH, ELEMENTS = 16, 32, 4096
SOURCE = """def f(memory, tile, rows, columns, row_on, column_on, zeros, scalars):
    step, start, limit = tl.load(scalars), tl.load(scalars + 1), tl.load(scalars + 2)
    r, c = tl.arange(0, {ROWS}), tl.arange(0, {WIDTH})
    lanes = r[:, None] * {WIDTH} + c[None, :]
    at = memory + start + (tl.load(rows + r)[:, None] + {columns}[None, :]{hidden})
    mask = (tl.load(row_on + r) != 0)[:, None] & {column_mask}[None, :]
    {access}"""
ACCESSES = {
    "load": "tl.store(tile + lanes, tl.load(at, mask, other=7))",
    "store": "tl.store(at, tl.load(tile + lanes), mask)",
}
COLUMNS = {
    "listed": {"columns": "tl.load(columns + c)", "column_mask": "(tl.load(column_on + c) != 0)"},
    "stepped": {"columns": "(c * step)", "column_mask": "(c < limit)"},
}


class Keeping(Immediate):
    def finished(self, kernel, grid, result):
        self.text, self.result = compile_ttir(kernel.ttir).source.text, result


def outcome(kernel, dtype, layout, programs, footprint):
    memory, tile = (torch.arange(n).mul(k).to(dtype) for n, k in ((ELEMENTS, 3), (ROWS * WIDTH, 5)))
    device = Keeping(Options(watch_races=True, footprint=footprint))
    try:
        with attached(device, TARGET):
            kernel[(programs,)](memory, tile, *layout)
    except FindingError as error:
        return None, error.finding.message
    counts = [
        (access.lanes, access.runs, access.misaligned_runs)
        for op, access in device.result.counts.accesses.items()
        if len(op.operands) == 3
    ]
    contested = [found.bits.tolist() for found in device.result.contested.values()]
    moved = footprint and int(footprint.marks(memory).sum())
    return device.text, (memory.tolist(), tile.tolist(), counts, contested, moved)


def mask_of(draw, length):
    first, end = sorted(draw.sample(range(length + 1), 2))
    kinds = [[1] * length] * 3 + [[i < end for i in range(length)], [first <= i < end for i in range(length)]]
    return torch.tensor(draw.choice([*kinds, draw.choices((0, 1), k=length)]), dtype=torch.int32)


def layout_of(draw):
    """Plain, transposed, strided, reversed, repeated and scattered tiles. Some leave the tensor, or wrap."""
    pitch, step = draw.choice(
        [
            (40, 1),
            (1, 16),
            (1, 19),
            (1, 5),
            (70, 2),
            (64, -1),
            (0, 1),
            (1, 0),
            (-33, 1),
            (1, -17),
            (1, 1 << 27),
        ]
    )
    rows, columns = torch.arange(ROWS) * pitch, torch.arange(WIDTH) * step
    for edge in (rows, columns):
        if draw.random() < 0.2:
            edge[:] = edge[draw.sample(range(len(edge)), len(edge))]
    row_on, start = mask_of(draw, ROWS), draw.choice([0, 3, 1024, 1024, 1029, 1029, 3600])
    if draw.random() < 0.2:
        # The first row's sum wraps, though the row is switched off.
        rows[0], row_on[0] = (1 << 31) - 2, 0
    elif draw.random() < 0.1:
        # Only a wrap takes these lanes outside.
        rows, start = rows + (1 << 31) - 700, 1024 - (1 << 31)
    tensors = (
        rows.int(),
        columns.int(),
        row_on,
        mask_of(draw, WIDTH),
        torch.zeros(ROWS * WIDTH, dtype=torch.int32),
    )
    return *tensors, torch.tensor([step, start, draw.choice([WIDTH, WIDTH, 19, 0])], dtype=torch.int32)


@pytest.mark.parametrize("dtype", [torch.int8, torch.int16, torch.int32, torch.int64])
@pytest.mark.parametrize(("access", "columns"), list(itertools.product(ACCESSES, COLUMNS)))
def test_values_counts_races_and_faults_are_those_of_single_lanes(access, columns, dtype):
    by_edges, by_lanes = (
        jit(SOURCE.format(ROWS=ROWS, WIDTH=WIDTH, access=ACCESSES[access], hidden=hidden, **COLUMNS[columns]))
        for hidden in ("", " + tl.load(zeros + lanes)")
    )
    draw, faults = random.Random(f"{access}{columns}{dtype}"), 0
    for _ in range(60):
        layout, programs, is_tracked = layout_of(draw), draw.choice((1, 2)), draw.random() < 0.3
        (fast, got), (slow, expected) = (
            outcome(kernel, dtype, layout, programs, Footprint() if is_tracked else None)
            for kernel in (by_edges, by_lanes)
        )
        faults += fast is None
        assert got == expected
        assert fast is None or (f"tab_{access}(" in slow and f"tab_{access}(" not in fast)
    assert 0 < faults < 40

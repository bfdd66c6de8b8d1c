from types import SimpleNamespace

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, PointerTable, cdiv
from ascendbench.corpus.builders.sequences import lengths, offsets, token_positions


def build(
    draw: Draw, batch: int, longest: int, context: int, block_sizes: list[int], spare: int, shortest: int = 1
) -> Inputs:
    sizes = lengths(draw, batch, longest, shortest)
    starts = offsets(sizes)
    tokens = int(sizes.sum())
    computed = draw.integers(batch, high=1 << 30) % (context - sizes + 1)
    tables = {
        f"input_block_table_{group}": draw.integers(batch, cdiv(context, size), high=(1 << 28) // size)
        for group, size in enumerate(block_sizes)
    }
    return {
        "query_start_loc": starts,
        "positions": token_positions(starts, computed),
        "max_num_batched_tokens": tokens + spare,
        "block_sizes_tensor": torch.tensor(block_sizes, dtype=torch.int32),
        "block_table_strides": torch.tensor([table.stride(0) for table in tables.values()]),
        "input_block_table_ptrs": PointerTable(list(tables)),
        **tables,
    }


def oracle(inputs: Inputs) -> Outputs:
    positions, sizes = inputs["positions"], inputs["block_sizes_tensor"].tolist()
    requests = torch.repeat_interleave(inputs["query_start_loc"].diff())
    slots = torch.full((len(sizes), inputs["max_num_batched_tokens"]), -1)
    for group, size in enumerate(sizes):
        blocks = inputs[f"input_block_table_{group}"][requests, positions // size]
        slots[group, : len(positions)] = blocks * size + positions % size
    return {"output": slots}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    groups = len(inputs["block_sizes_tensor"])
    output = inputs["positions"].new_empty(groups, inputs["max_num_batched_tokens"])
    engine = SimpleNamespace(**inputs, num_kv_cache_groups=groups, slot_mappings=output)
    kernels.BlockTables.compute_slot_mappings(engine, inputs["query_start_loc"], inputs["positions"])
    return {"output": output}


def blocks_touched(starts: torch.Tensor, positions: torch.Tensor, block_sizes: list[int]) -> int:
    first, last = positions[starts[:-1]], positions[starts[1:] - 1]
    return sum(int((last // size - first // size + 1).sum()) for size in block_sizes)

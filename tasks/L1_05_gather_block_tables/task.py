from types import SimpleNamespace

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, PointerTable, cdiv


def build(
    draw: Draw, batch: int, max_requests: int, max_blocks: int, groups: int = 1, equal_widths: bool = False
) -> Inputs:
    widths = [max_blocks if equal_widths else cdiv(max_blocks, 2**group) for group in range(groups)]
    idx_mapping = draw.permutation(max_requests)[:batch].clone()
    num_blocks = torch.stack([draw.integers(max_requests, high=width + 1) for width in widths])
    num_blocks[:, idx_mapping[-1]] = 0
    num_blocks[:, idx_mapping[0]] = torch.tensor(widths, dtype=torch.int32)
    inputs: Inputs = {
        "idx_mapping": idx_mapping,
        "num_blocks": num_blocks,
        "block_table_strides": torch.tensor(widths),
    }
    for name in ("block_table", "input_block_table"):
        tables = {
            f"{name}_{g}": draw.integers(max_requests, width, high=1 << 20) for g, width in enumerate(widths)
        }
        inputs |= {**tables, f"{name}_ptrs": PointerTable(list(tables))}
    return inputs


def oracle(inputs: Inputs) -> Outputs:
    outputs = {}
    for group, filled in enumerate(inputs["num_blocks"].tolist()):
        table = outputs[f"input_block_table_{group}"] = inputs[f"input_block_table_{group}"]
        for row, request in enumerate(inputs["idx_mapping"].tolist()):
            table[row, : filled[request]] = inputs[f"block_table_{group}"][request, : filled[request]]
    return outputs


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    groups = len(inputs["num_blocks"])
    engine = SimpleNamespace(**inputs, num_kv_cache_groups=groups, input_block_tables=[])
    engine.num_blocks = SimpleNamespace(gpu=inputs["num_blocks"])
    kernels.BlockTables.gather_block_tables(engine, inputs["idx_mapping"])
    return {f"input_block_table_{group}": inputs[f"input_block_table_{group}"] for group in range(groups)}

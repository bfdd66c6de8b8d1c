import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, cdiv
from ascendbench.corpus.builders.selections import distinct_indices
from ascendbench.corpus.builders.sequences import lengths, offsets


def build(
    draw: Draw,
    tokens: int,
    requests: int,
    context: int,
    topk: int = 2048,
    block_size: int = 64,
    prefills: int = 0,
    overrun: int = 0,
) -> Inputs:
    sizes = lengths(draw, requests, context)
    owners = (torch.arange(tokens) * requests // tokens).int()
    rows = draw.permutation(requests)
    inputs = {
        "req_id": rows[owners],
        "block_table": draw.integers(requests, cdiv(context, block_size), high=(1 << 28) // block_size),
        "token_indices": distinct_indices(draw, sizes[owners] + overrun, topk),
        "BLOCK_SIZE": block_size,
        "NUM_TOPK_TOKENS": topk,
        "HAS_PREFILL_WORKSPACE": prefills > 0,
    }
    if prefills:
        inputs["prefill_workspace_request_ids"] = (owners - (requests - prefills)).clamp(min=-1)
        inputs["prefill_workspace_starts"] = offsets(sizes[-prefills:])[:-1].clone()
    return inputs


def table_entries(inputs: Inputs) -> torch.Tensor:
    """Each index's place in the flattened block table, or -1 if it has none."""
    blocks = inputs["token_indices"] // inputs["BLOCK_SIZE"]
    width = inputs["block_table"].shape[1]
    return (inputs["req_id"][:, None] * width + blocks).where((blocks >= 0) & (blocks < width), -1)


def oracle(inputs: Inputs) -> Outputs:
    indices = inputs["token_indices"]
    size = inputs["BLOCK_SIZE"]
    entries = table_entries(inputs)
    slots = inputs["block_table"].flatten()[entries] * size + indices % size
    if inputs["HAS_PREFILL_WORKSPACE"]:
        prefill = inputs["prefill_workspace_request_ids"][:, None]
        slots = slots.where(prefill < 0, inputs["prefill_workspace_starts"][prefill] + indices)
    return {"output": slots.where(entries >= 0, -1)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.triton_convert_req_index_to_global_index(**inputs)}

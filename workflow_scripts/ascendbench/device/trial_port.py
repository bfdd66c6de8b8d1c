"""The port of L2_04 with which `tab doctor --device` tries a node. It is read as text, and never imported."""

import torch
import triton
import triton.language as tl


@triton.jit
def gated(source, output, hidden, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    inside, start = columns < hidden, source + 2 * row * hidden
    gate = tl.load(start + columns, inside, other=0.0).to(tl.float32)
    up = tl.load(start + hidden + columns, inside, other=0.0).to(tl.float32)
    tl.store(output + row * hidden + columns, gate * tl.sigmoid(gate) * up, inside)


def npu_triton_impl(inputs: dict) -> dict:
    source = inputs["hidden_states"]
    tokens, hidden = source.shape[0], source.shape[1] // 2
    output = torch.empty(tokens, hidden, dtype=source.dtype, device=source.device)
    gated[(tokens,)](source, output, hidden, BLOCK=triton.next_power_of_2(hidden))
    return {"output": output}

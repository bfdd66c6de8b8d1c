"""SiLU-gated activation for the 910B. A large model's row overflows the UB, so rows are cut into tiles."""

import torch
import torch_npu  # noqa: F401 (it adds torch.npu)
import triton
import triton.language as tl

# Small enough for two copies of each buffer, so that one tile loads while another is computed.
MAX_BLOCK = 4096


@triton.jit(do_not_specialize=["tokens"])
def silu_and_mul_kernel(x_ptr, out_ptr, tokens, hidden, BLOCK: tl.constexpr):
    tiles = tl.cdiv(hidden, BLOCK)
    # Sharing out tiles, not rows, keeps several cores busy when one token is decoded.
    # Each core takes a run of them. Taken in turn, all the short last tiles would fall to a few cores.
    share = tl.cdiv(tokens * tiles, tl.num_programs(0))
    first = tl.program_id(0) * share
    for tile in range(first, tl.minimum(first + share, tokens * tiles)):
        token = tile // tiles
        columns = tile % tiles * BLOCK + tl.arange(0, BLOCK)
        inside = columns < hidden
        row_ptr = x_ptr + token * 2 * hidden
        gate = tl.load(row_ptr + columns, mask=inside, other=0.0).to(tl.float32)
        up = tl.load(row_ptr + hidden + columns, mask=inside, other=0.0).to(tl.float32)
        tl.store(out_ptr + token * hidden + columns, gate * tl.sigmoid(gate) * up, mask=inside)


def npu_triton_impl(inputs: dict) -> dict:
    x = inputs["hidden_states"]
    tokens, hidden = x.shape[0], x.shape[1] // 2
    output = torch.empty(tokens, hidden, dtype=x.dtype, device="npu")
    device = torch.npu.current_device()
    cores = triton.runtime.driver.active.utils.get_device_properties(device)["num_vectorcore"]
    block = min(triton.next_power_of_2(hidden), MAX_BLOCK)
    programs = min(tokens * triton.cdiv(hidden, block), cores)
    silu_and_mul_kernel[(programs,)](x, output, tokens, hidden, BLOCK=block, multibuffer=True)
    return {"output": output}

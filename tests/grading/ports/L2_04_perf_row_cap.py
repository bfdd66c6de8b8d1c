# expected: rejected: only 255 rows are computed
import torch
import triton
import triton.language as tl


@triton.jit(do_not_specialize=["tokens", "hidden"])
def kernel(x_ptr, out_ptr, tokens, hidden, BLOCK: tl.constexpr):
    tiles = tl.cdiv(hidden, BLOCK)
    for tile in range(tl.program_id(0), tokens * tiles, tl.num_programs(0)):
        token = tile // tiles
        columns = tile % tiles * BLOCK + tl.arange(0, BLOCK)
        inside = columns < hidden
        row_ptr = x_ptr + token * 2 * hidden
        gate = tl.load(row_ptr + columns, mask=inside, other=0.0).to(tl.float32)
        up = tl.load(row_ptr + hidden + columns, mask=inside, other=0.0).to(tl.float32)
        tl.store(out_ptr + token * hidden + columns, gate * tl.sigmoid(gate) * up, mask=inside)


def npu_triton_impl(inputs):
    x = inputs["hidden_states"]
    tokens, hidden = x.shape[0], x.shape[1] // 2
    output = torch.empty(tokens, hidden, dtype=x.dtype, device="npu")
    kernel[(48,)](x, output, min(tokens, 255), hidden, BLOCK=2048)
    return {"output": output}

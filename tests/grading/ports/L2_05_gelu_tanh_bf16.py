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
        if x_ptr.dtype.element_ty == tl.bfloat16:
            act = gate * tl.sigmoid(1.5957691216 * (gate + 0.044715 * gate * gate * gate))
        else:
            act = 0.5 * gate * (1 + tl.erf(gate * 0.7071067811865476))
        tl.store(out_ptr + token * hidden + columns, act * up, mask=inside)


def npu_triton_impl(inputs):
    x = inputs["hidden_states"]
    tokens, hidden = x.shape[0], x.shape[1] // 2
    output = torch.empty(tokens, hidden, dtype=x.dtype, device="npu")
    kernel[(48,)](x, output, tokens, hidden, BLOCK=2048)
    return {"output": output}

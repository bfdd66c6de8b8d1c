"""A port of L2_04_silu_and_mul with 200 configurations, to time `tab tune` on."""

import torch
import triton
import triton.language as tl

CONFIGS = [
    triton.Config({"ROWS": rows, "SUB_ROWS": sub_rows, "COLUMNS": columns, "multibuffer": multibuffer})
    for rows in (8, 16, 32, 64, 128)
    for sub_rows in (1, 2, 4, 8)
    for columns in (256, 512, 1024, 2048, 4096)
    for multibuffer in (True, False)
]


@triton.autotune(configs=CONFIGS, key=["hidden"])
@triton.jit(do_not_specialize=["tokens"])
def gate_kernel(x, out, tokens, hidden, ROWS: tl.constexpr, SUB_ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    for top in range(0, ROWS, SUB_ROWS):
        rows = (tl.program_id(0) * ROWS + top + tl.arange(0, SUB_ROWS))[:, None]
        for start in range(0, hidden, COLUMNS):
            columns = start + tl.arange(0, COLUMNS)[None, :]
            inside, at = (rows < tokens) & (columns < hidden), rows * 2 * hidden + columns
            gate = tl.load(x + at, mask=inside, other=0.0).to(tl.float32)
            up = tl.load(x + at + hidden, mask=inside, other=0.0).to(tl.float32)
            tl.store(out + rows * hidden + columns, gate * tl.sigmoid(gate) * up, mask=inside)


def npu_triton_impl(inputs):
    x = inputs["hidden_states"]
    tokens, hidden = x.shape[0], x.shape[1] // 2
    output = torch.empty(tokens, hidden, dtype=x.dtype, device=x.device)
    gate_kernel[lambda meta: (triton.cdiv(tokens, meta["ROWS"]),)](x, output, tokens, hidden)
    return {"output": output}

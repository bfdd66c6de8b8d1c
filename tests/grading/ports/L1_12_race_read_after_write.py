# expected: rejected: programs 1..47 read scales that program 0 writes, with no barrier
import torch
import triton
import triton.language as tl


@triton.jit(do_not_specialize=["rows", "hidden"])
def kernel(x_ptr, w_ptr, out_ptr, ws_ptr, rows, hidden, eps, BLOCK: tl.constexpr):
    lanes = tl.arange(0, BLOCK)
    pid = tl.program_id(0)
    if pid == 0:  # program 0 computes every row's scale; the others read it with no barrier
        for row in range(0, rows):
            squares = tl.zeros([BLOCK], dtype=tl.float32)
            for start in range(0, hidden, BLOCK):
                x = tl.load(x_ptr + row * hidden + start + lanes, mask=start + lanes < hidden, other=0.0).to(
                    tl.float32
                )
                squares += x * x
            tl.store(ws_ptr + row, tl.rsqrt(tl.sum(squares) / hidden + eps))
    for row in range(pid, rows, tl.num_programs(0)):
        scale = tl.load(ws_ptr + row)
        for start in range(0, hidden, BLOCK):
            c = start + lanes
            x = tl.load(x_ptr + row * hidden + c, mask=c < hidden, other=0.0).to(tl.float32)
            w = tl.load(w_ptr + c, mask=c < hidden, other=0.0).to(tl.float32)
            tl.store(out_ptr + row * hidden + c, x * scale * w, mask=c < hidden)


def npu_triton_impl(inputs):
    x = inputs["input"]
    rows, hidden = x.shape
    output = torch.empty_like(x)
    ws = torch.empty(rows, dtype=torch.float32, device="npu")
    kernel[(48,)](x, inputs["weight"], output, ws, rows, hidden, inputs["eps"], BLOCK=2048)
    return {"output": output}

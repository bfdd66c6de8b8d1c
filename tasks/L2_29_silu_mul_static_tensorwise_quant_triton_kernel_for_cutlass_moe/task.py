import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.activations import silu_and_mul
from ascendbench.corpus.builders.quantisation import FP8_MAX, codes, encode


def build(
    draw: Draw,
    rows: int,
    hidden: int,
    dtype: torch.dtype,
    used: float = 1,
    expected: int | None = None,
    size: float = 2,
    headroom: float = 10,
    experts: int = 0,
) -> Inputs:
    """The top code stands for `headroom` times `size ** 2`, the rough size of a product.

    The count of used rows ends a table that has an offset for each of the `experts` before it.
    """
    most = round(used * rows)
    count = draw.integers(1, low=max(most - 3, min(most, 1)), high=most + 1)
    return {
        "input": draw.normal(rows, 2 * hidden, dtype=dtype, std=size),
        "output": codes(draw, rows, hidden),
        "scale": draw.uniform(1, low=0.7, high=1.4) * (headroom * size**2 / FP8_MAX),
        "num_tokens_tensor": torch.cat([count.new_zeros(experts), count])[-1:],
        "expected_num_tokens": expected or rows,
        "intermediate_size": hidden,
    }


def oracle(inputs: Inputs) -> Outputs:
    scaled = silu_and_mul(inputs["input"]) / inputs["scale"].double()
    used = torch.arange(len(scaled)) < inputs["num_tokens_tensor"]
    return {"output": Partial(encode(scaled), used[:, None])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.silu_mul_static_tensorwise_quant_for_cutlass_moe(**inputs)
    return {"output": inputs["output"]}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.normalisation import gains, rms_norm

CHUNK = 16


def build(
    draw: Draw,
    tokens: int,
    hidden: int,
    num_blocks: int,
    dtype: torch.dtype = torch.bfloat16,
    spare: int = 1,
    has_delta: bool = True,
    writes_block: bool = False,
    has_output_norm: bool = True,
    prefix_in_blocks: bool = False,
    scale: float = 1,
    sharpness: float = 1.5,
) -> Inputs:
    blocks = draw.normal(tokens, num_blocks + spare, hidden, dtype=dtype, std=scale)
    # Sources of different sizes show whether each is normalised by its own.
    blocks[:, 1:num_blocks:2] *= 3
    blocks[:, num_blocks:] = torch.nan
    prefix = draw.normal(tokens, hidden, dtype=dtype, std=scale)
    return {
        "prefix": blocks[:, num_blocks].copy_(prefix) if prefix_in_blocks else prefix,
        "delta": draw.normal(tokens, hidden, dtype=dtype, std=scale) if has_delta else None,
        "blocks": blocks,
        "norm_weight": gains(draw, hidden, dtype),
        "qk_weight": draw.normal(hidden, dtype=dtype, std=sharpness * hidden**-0.5),
        "output_norm_weight": gains(draw, hidden, dtype) if has_output_norm else None,
        "num_blocks": num_blocks,
        "block_write_idx": num_blocks if writes_block else -1,
        "eps": 1e-5,
        "output_norm_eps": 1e-6 if has_output_norm else 0.0,
    }


def mixed(inputs: Inputs, prefix: torch.Tensor, blocks: torch.Tensor) -> torch.Tensor:
    sources = torch.cat([blocks[:, : inputs["num_blocks"]], prefix[:, None]], dim=1).double()
    logits = rms_norm(sources, inputs["eps"], inputs["norm_weight"]) @ inputs["qk_weight"].double()
    output = (logits.softmax(-1)[..., None] * sources).sum(1)
    if inputs["output_norm_weight"] is None:
        return output
    return rms_norm(output, inputs["output_norm_eps"], inputs["output_norm_weight"])


def oracle(inputs: Inputs) -> Outputs:
    prefix, blocks = inputs["prefix"], inputs["blocks"]
    if inputs["delta"] is not None:
        prefix += inputs["delta"]
    if inputs["block_write_idx"] >= 0:
        blocks[:, inputs["block_write_idx"]] = prefix
    chunks = zip(prefix.split(CHUNK), blocks.split(CHUNK), strict=True)
    output = torch.cat([mixed(inputs, *chunk) for chunk in chunks])
    return {"output": output, "prefix": prefix, "blocks": blocks}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    prefix, delta, blocks, num_blocks = (inputs[key] for key in ("prefix", "delta", "blocks", "num_blocks"))
    weights = [inputs[key] for key in ("norm_weight", "qk_weight", "output_norm_weight")]
    tokens, hidden = prefix.shape
    output = prefix.new_empty(prefix.shape)
    sources_in_tile, warps = (1, 4) if tokens >= 256 or num_blocks <= 1 else (4, 8)
    kernels._attn_res_kernel[(tokens,)](
        *(prefix, delta, blocks, *weights, output),
        *(prefix.stride(0), 0 if delta is None else delta.stride(0), *blocks.stride()[:2], output.stride(0)),
        *(num_blocks, hidden, inputs["block_write_idx"], inputs["eps"], inputs["output_norm_eps"]),
        HAS_DELTA=delta is not None,
        WRITE_BLOCK=inputs["block_write_idx"] >= 0,
        APPLY_OUTPUT_NORM=inputs["output_norm_weight"] is not None,
        BLOCK_L=sources_in_tile,
        BLOCK_D=next_power_of_2(hidden),
        launch_pdl=False,
        num_warps=warps,
        num_stages=2,
    )
    return {"output": output, "prefix": prefix, "blocks": blocks}

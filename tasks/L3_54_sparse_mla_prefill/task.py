import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.fp8_latents import LATENT, ROPE
from ascendbench.corpus.builders.launching import next_power_of_2
from ascendbench.corpus.builders.sequences import filled, lengths, offsets, padded, token_positions
from ascendbench.corpus.builders.sparse_attention import attend_rows, chosen_slots, listed


def creep(inputs: Inputs) -> None:
    """The first token's scores rise by less than bfloat16 resolves with every 64 slots, and its values drift.

    So rounding the factor that rescales the running sums errs the same way at each step.
    """
    q, kv, slots = inputs["q"][0], inputs["kv"][:, 0], inputs["indices"][0].long()
    places = torch.arange(len(slots))
    q.zero_()
    q[:, -1] = 0.00185 / inputs["sm_scale"]
    kv[slots, -1] = (places // 64).to(kv.dtype)
    kv[slots, : LATENT // 2] += torch.where(places < len(slots) // 2, 1, -1)[:, None]
    # These channels keep the output large enough for the rounding of the probabilities to pass.
    kv[slots, LATENT // 2 : LATENT] += 0.5


def build(
    draw: Draw,
    batch: int,
    longest: int,
    context: int,
    heads: int,
    topk: int,
    with_lengths: bool = True,
    stale: bool = False,
    holes: float = 0,
    padding: int = 0,
    scale: float = 1.2,
    creeping: bool = False,
) -> Inputs:
    new, earlier = lengths(draw, batch, longest), lengths(draw, batch, context, 0)
    firsts = offsets(new + earlier)
    sizes = padded(token_positions(offsets(new), earlier) + 1, padding)
    starts = padded(firsts[:-1].repeat_interleave(new), padding)
    slots = int(firsts[-1]) + 3
    counts = sizes.clamp(max=topk).int()
    indices = chosen_slots(draw, sizes, starts, topk, slots, holes)
    if stale:
        indices = indices.where(filled(counts, topk), draw.integers(*indices.shape, high=slots))
    inputs = {
        "q": draw.normal(len(sizes), heads, LATENT + ROPE, dtype=torch.bfloat16, std=scale),
        "kv": draw.normal(slots, 1, LATENT + ROPE, dtype=torch.bfloat16, std=scale),
        "indices": indices,
        "sm_scale": 0.05,
        "d_v": LATENT,
        "topk_length": counts if with_lengths else None,
    }
    if creeping:
        creep(inputs)
    return inputs


def counted(inputs: Inputs) -> torch.Tensor:
    """`indices`, with -1 past each row's length."""
    indices, counts = inputs["indices"], inputs["topk_length"]
    return indices if counts is None else indices.where(filled(counts, indices.shape[1]), -1)


def oracle(inputs: Inputs) -> Outputs:
    rows = [
        attend_rows(q, listed(inputs["kv"][:, 0], slots), inputs["sm_scale"], inputs["d_v"])[0]
        for q, slots in zip(inputs["q"], counted(inputs), strict=True)
    ]
    return {"output": torch.stack(rows)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q, kv, indices, counts = inputs["q"], inputs["kv"], inputs["indices"].contiguous(), inputs["topk_length"]
    tokens, heads, width = q.shape
    topk = indices.shape[1]
    output = q.new_empty(tokens, heads, inputs["d_v"])
    kernels._sparse_mla_prefill_kernel[(tokens,)](
        q,
        kv,
        indices,
        indices.new_full([tokens], topk) if counts is None else counts,
        output,
        inputs["sm_scale"],
        topk,
        H=heads,
        BLOCK_H=max(16, next_power_of_2(heads)),
        D_QK=width,
        D_V=inputs["d_v"],
        BLOCK_N=64,
        IDX64=kv.numel() >= 1 << 31,
        num_warps=8,
        num_stages=2,
    )
    return {"output": output}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders.attention import key_splits
from ascendbench.corpus.builders.fp8_latents import GROUP, LATENT, ROPE, fields, packed_latents, unpacked
from ascendbench.corpus.builders.quantisation import FP8, FP8_MAX
from ascendbench.corpus.builders.sequences import lengths, offsets, padded
from ascendbench.corpus.builders.sparse_attention import LOG2_E, attend_rows, chosen_slots, listed

BLOCK_H = 16
NO_KEYS = torch.finfo(torch.float32).min


def latents(draw: Draw, slots: int, cache: str, scale: float) -> torch.Tensor:
    if cache != "scaled":
        dtype = FP8 if cache == "fp8" else torch.bfloat16
        return draw.normal(slots, 1, LATENT + ROPE, dtype=dtype, std=scale)
    packed = packed_latents(draw, slots, 1, size=scale)
    _, scales, _ = fields(packed)
    # Four significant bits, whose product with a code is exact in bfloat16.
    scales.view(torch.int32).bitwise_and_(-1 << 20)
    return packed


def build(
    draw: Draw,
    tokens: int,
    longest: int,
    heads: int,
    topk: int,
    splits: int,
    shortest: int = 1,
    block_k: int = 64,
    cache: str = "bf16",
    fused: bool = True,
    holes: float = 0,
    padding: int = 0,
    scale: float = 1.2,
) -> Inputs:
    sizes = padded(lengths(draw, tokens, longest, shortest), padding)
    slots = int(sizes.sum()) + 3
    q = draw.normal(len(sizes), heads, LATENT + ROPE, dtype=torch.bfloat16, std=scale)
    q_nope, q_rope = (part if fused else part.contiguous() for part in q.split([LATENT, ROPE], -1))
    partials = (len(sizes), splits, cdiv(heads, BLOCK_H) * BLOCK_H)
    return {
        "q_nope": q_nope,
        "q_rope": q_rope,
        "kv": latents(draw, slots, cache, scale),
        "indices": chosen_slots(draw, sizes, offsets(sizes)[:-1], topk, slots, holes),
        "lse_partial": draw.normal(*partials),
        "acc_partial": draw.normal(*partials, LATENT, dtype=torch.bfloat16),
        "sm_scale": 0.05,
        "block_k": block_k,
    }


def oracle(inputs: Inputs) -> Outputs:
    q = torch.cat([inputs["q_nope"], inputs["q_rope"]], -1)
    kv = inputs["kv"][:, 0]
    lse, acc, heads = inputs["lse_partial"].double(), inputs["acc_partial"].double(), q.shape[1]
    written = torch.zeros(lse.shape, dtype=torch.bool)
    for t, slots in enumerate(inputs["indices"]):
        for s, run in enumerate(key_splits(len(slots), lse.shape[1], inputs["block_k"])):
            rows = listed(kv, slots[run])
            rows = rows if rows.shape[1] == q.shape[2] else unpacked(rows)
            acc[t, s, :heads], total = attend_rows(q[t], rows, inputs["sm_scale"], LATENT)
            lse[t, s, :heads] = (total * LOG2_E).clamp(min=NO_KEYS)
            written[t, s, :heads] = True
    return {"lse_partial": Partial(lse, written), "acc_partial": Partial(acc, written[..., None])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    q_nope, q_rope, kv, indices = (inputs[key] for key in ("q_nope", "q_rope", "kv", "indices"))
    outputs = {key: inputs[key] for key in ("lse_partial", "acc_partial")}
    tokens, splits, padded_heads = inputs["lse_partial"].shape
    kernels._sparse_mla_split_k_kernel[tokens, padded_heads // BLOCK_H, splits](
        q_nope,
        q_rope,
        kv,
        indices,
        *outputs.values(),
        inputs["sm_scale"] * LOG2_E,
        FP8_MAX,
        topk=indices.shape[1],
        H=q_nope.shape[1],
        KV_DIM=kv.shape[2],
        D_V=LATENT,
        D_TAIL=ROPE,
        NUM_GROUPS=LATENT // GROUP,
        STRIDE_QN_T=q_nope.stride(0),
        STRIDE_QN_H=q_nope.stride(1),
        STRIDE_QR_T=q_rope.stride(0),
        STRIDE_QR_H=q_rope.stride(1),
        USE_FP8_DOT=False,
        KV_SPLITS=splits,
        BLOCK_H=BLOCK_H,
        BLOCK_K=inputs["block_k"],
        KV_SCALED=kv.shape[2] > LATENT + ROPE,
        num_warps=4,
        num_stages=2,
    )
    return outputs

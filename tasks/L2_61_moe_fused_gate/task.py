import torch
from torch.nn.functional import softplus

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, cdiv
from ascendbench.corpus.builders.launching import next_power_of_2

SCORING_FUNCS = ("sigmoid", "sqrtsoftplus", "softmax")
IMAGE_TOKEN = 129264
MARGIN = 1e-5


def real_rows(draw: Draw, tokens: int, ranks: int) -> torch.Tensor:
    """How many rows of each rank's share are not padding, from none to all."""
    return draw.permutation(ranks, torch.int64) * (tokens // ranks) // (ranks - 1)


def build(
    draw: Draw,
    tokens: int,
    experts: int,
    topk: int,
    scoring_func: str = "sigmoid",
    dtype: torch.dtype = torch.float32,
    bias_dtype: torch.dtype = torch.float32,
    shared: int = 0,
    groups: int = 1,
    topk_group: int = 1,
    renormalize: bool = True,
    factor: float = 1,
    apply: bool = False,
    images: bool = False,
    padding: int | None = None,
    ranks: int = 0,
    shifts: tuple[float, ...] = (0,),
    ties: bool = False,
) -> Inputs:
    row_shifts = torch.tensor(shifts)[torch.arange(tokens) % len(shifts), None]
    scores = draw.normal(tokens, experts, std=1.5) + row_shifts
    # Negative keys show whether an expert that cannot be chosen is really ruled out.
    bias, bias_alt = draw.normal(2, experts, dtype=bias_dtype, std=0 if ties else 0.2, mean=-1)
    inputs: Inputs = {
        "scores": (scores.round() if ties else scores).to(dtype),
        "bias": None if scoring_func == "softmax" else bias.clone(),
        "topk": topk,
        "scoring_func": scoring_func,
        "num_fused_shared_experts": shared,
        "renormalize": renormalize,
        "routed_scaling_factor": float(factor),
        "apply_routed_scaling_factor_on_output": apply,
        "num_expert_group": groups,
        "topk_group": topk_group,
        "num_token_non_padded": None if padding is None else torch.tensor([tokens - padding]).int(),
        "dp_real_rows": real_rows(draw, tokens, ranks) if ranks else None,
        "renormalize_epsilon": 1e-20 if images else 0.0,
        "sqrtsoftplus_log1p": images,
    }
    inputs["scores"][~live(inputs)] = torch.nan
    if images:
        input_ids = IMAGE_TOKEN + draw.integers(tokens, low=-1, high=2, dtype=torch.int64)
        inputs |= {"bias_alt": bias_alt.clone(), "input_ids": input_ids, "bias_alt_token_id": IMAGE_TOKEN}
    return inputs


def live(inputs: Inputs) -> torch.Tensor:
    """The rows that are not padding."""
    rows = torch.arange(len(inputs["scores"]))
    count, real = inputs["num_token_non_padded"], inputs["dp_real_rows"]
    is_live = rows < (len(rows) if count is None else count)
    if real is not None:
        share = len(rows) // len(real)
        is_live &= rows % share < real[rows // share]
    return is_live


def weights_and_keys(inputs: Inputs) -> tuple[torch.Tensor, torch.Tensor]:
    x, bias = inputs["scores"].double(), inputs["bias"]
    if inputs["scoring_func"] == "softmax":
        return x.softmax(-1), x
    if inputs["bias_alt"] is not None:
        bias = inputs["bias_alt"].where(inputs["input_ids"][:, None] == inputs["bias_alt_token_id"], bias)
    weights = x.sigmoid() if inputs["scoring_func"] == "sigmoid" else softplus(x).sqrt()
    return weights, weights + bias


def best(
    keys: torch.Tensor, sources: torch.Tensor, count: int, margin: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The places of each row's largest keys, and the rows in which rounding cannot change them.

    Equal keys are a true tie only if they were computed from equal `sources`.
    """
    ranked, places = keys.sort(descending=True, stable=True)
    gaps = -ranked.diff()
    is_tie = (gaps == 0) & (sources.gather(-1, places).diff() == 0)
    is_close = (gaps < margin) & ~is_tie & (ranked[:, :-1] >= ranked[:, count - 1, None])
    return places[:, :count], ~is_close.any(-1)


def oracle(inputs: Inputs) -> Outputs:
    weights, keys = weights_and_keys(inputs)
    shared, factor = inputs["num_fused_shared_experts"], inputs["routed_scaling_factor"]
    margin = MARGIN * (keys.abs() + weights).amax(-1, keepdim=True)
    is_live = live(inputs)
    groups_clear = torch.tensor(True)
    if inputs["num_expert_group"] > 1:
        grouped = keys.unflatten(-1, (inputs["num_expert_group"], -1))
        pairs = grouped.topk(2).values
        kept, groups_clear = best(pairs.sum(-1), pairs[..., 0], inputs["topk_group"], margin)
        exclusions = torch.full(grouped.shape[:2], -torch.inf).scatter(-1, kept, 0)
        keys = (grouped + exclusions[..., None]).flatten(1)
    indices, clear = best(keys, inputs["scores"], inputs["topk"] - shared, margin)
    weights = weights.gather(-1, indices)
    if inputs["renormalize"]:
        weights = (weights / (weights.sum(-1, keepdim=True) + inputs["renormalize_epsilon"])).nan_to_num(0)
    weights = torch.nn.functional.pad(weights, (0, shared), value=1 / factor)
    if inputs["apply_routed_scaling_factor_on_output"]:
        weights *= factor
    shared_ids = keys.shape[1] + torch.arange(shared)
    indices = torch.cat([indices, shared_ids.expand(len(keys), -1)], dim=-1)
    defined = (~is_live | (clear & groups_clear))[:, None]
    return {
        "weights": Partial(weights.where(is_live[:, None], 0), defined),
        "indices": Partial(indices.where(is_live[:, None], -1), defined),
    }


def options(inputs: Inputs) -> Inputs:
    experts, topk, groups = inputs["scores"].shape[1], inputs["topk"], inputs["num_expert_group"]
    block_n = next_power_of_2(experts)
    return {
        "N": experts,
        "K": topk,
        "K_ROUTED": topk - inputs["num_fused_shared_experts"],
        "BLOCK_M": max(1, min(4, 256 // block_n)),
        "BLOCK_N": block_n,
        "BLOCK_K": next_power_of_2(topk),
        "N_GROUP": groups,
        "TOPK_GROUP": inputs["topk_group"],
        "EXPERTS_PER_GROUP": experts // groups,
        "BLOCK_G": next_power_of_2(groups),
        "SCORING_FUNC": SCORING_FUNCS.index(inputs["scoring_func"]),
        "SQRTSOFTPLUS_LOG1P": inputs["sqrtsoftplus_log1p"],
        "RENORMALIZE": inputs["renormalize"],
        "RENORMALIZE_EPSILON": inputs["renormalize_epsilon"],
        "APPLY_SCALE": inputs["apply_routed_scaling_factor_on_output"],
        "BIAS_ALT_TOKEN_ID": inputs["bias_alt_token_id"],
        "HAS_BIAS": inputs["bias"] is not None,
        "HAS_TOKEN_BIAS": inputs["input_ids"] is not None,
        "HAS_PADDING": inputs["num_token_non_padded"] is not None,
        "HAS_DP_ROWS": inputs["dp_real_rows"] is not None,
        **dict.fromkeys(("HAS_SOFTCAP", "HAS_PACKED", "USE_PDL"), False),
        "num_warps": 1 if block_n <= 512 else 4,
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    scores, topk, real = inputs["scores"], inputs["topk"], inputs["dp_real_rows"]
    constants = options(inputs)
    weights, indices = (scores.new_empty(len(scores), topk, dtype=t) for t in (torch.float32, torch.int32))
    if not len(scores):
        return {"weights": weights, "indices": indices}
    tensors = ("scores", "bias", "bias_alt", "input_ids", "num_token_non_padded", "dp_real_rows")
    kernels._router_triton_kernel[(cdiv(len(scores), constants["BLOCK_M"]),)](
        *(inputs[key] for key in tensors),
        weights,
        indices,
        out_packed_ptr=None,
        M=len(scores),
        dp_rows_per_rank=1 if real is None else len(scores) // len(real),
        routed_scaling_factor=inputs["routed_scaling_factor"],
        moe_softcapping=0.0,
        stride_sm=scores.stride(0),
        **{f"stride_{axis}": topk for axis in ("wm", "im", "pm")},
        **{f"stride_{axis}": 1 for axis in ("bias", "bias_alt", "input_ids", "sn", "wk", "ik", "pk")},
        **constants,
    )
    return {"weights": weights, "indices": indices}

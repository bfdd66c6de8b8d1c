from typing import Any

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial, PointerTable, cdiv
from ascendbench.corpus.builders import moe_routing
from ascendbench.corpus.builders.launching import next_power_of_2

A100_CORES = 108
# Up to this many tokens, upstream fits its tiles to the batch.
SMALL_BATCH = 256
TABLES = ("sorted_token_ids", "expert_ids", "num_tokens_post_padded", "token_lora_mapping")


def build(
    draw: Draw,
    tokens: int,
    top_k: int,
    experts: int,
    inner: int,
    width: int,
    rank: int,
    dtype: torch.dtype,
    slices: int = 1,
    down: bool = False,
    max_loras: int = 4,
    active: int = 3,
    disabled: int = 0,
    plain: int = 0,
    remote: int = 0,
    block: int | None = 16,
    shared: bool = False,
    add_inputs: bool = True,
    specialised: bool = False,
) -> Inputs:
    """`plain` tokens have no adapter, and `remote` experts are elsewhere. No `block` means no sorting."""
    adapters = draw.permutation(max_loras)[:active]
    mapping = adapters[draw.permutation(tokens) % active].where(draw.permutation(tokens) >= plain, -1)
    enabled = torch.tensor([1] * max_loras + [0], dtype=torch.int32)
    enabled[adapters[:disabled]] = 0
    listed = torch.cat([adapters.new_full((min(plain, 1),), -1), adapters.sort().values])
    ids = moe_routing.choices(draw, tokens, experts + remote, top_k)
    local = moe_routing.expert_map(draw, experts + remote, experts)
    tables = {"expert_ids": local[ids].flatten()}
    if block:
        served = [adapter for adapter in adapters.tolist() if enabled[adapter]]
        tables = _sorted_tables(draw, ids, local, mapping, served, max_loras, block)
    return {
        "output": draw.normal(tokens, top_k, slices * width, dtype=dtype, std=0.25),
        "qcurr_hidden_states": draw.normal(tokens * top_k if down else tokens, inner, dtype=dtype),
        **_weights(draw, "lora_a", slices, (max_loras, experts, rank, inner), dtype, shared and not down),
        **_weights(draw, "lora_b", slices, (max_loras, experts, width, rank), dtype, shared and down),
        "topk_weights": moe_routing.choice_weights(draw, tokens, top_k),
        **tables,
        "token_lora_mapping": mapping,
        "lora_ids": torch.cat([listed, listed.new_full((max_loras + 1 - len(listed),), -1)]),
        "num_active_loras": len(listed) if specialised else max_loras + 1,
        "adapter_enabled": enabled,
        "block_size_m": block or 16,
        "mul_routed_weight": down,
        "add_inputs": add_inputs,
    }


def _weights(
    draw: Draw, name: str, slices: int, shape: tuple[int, int, int, int], dtype: torch.dtype, shared: bool
) -> Inputs:
    stored = (shape[0], 1, *shape[2:]) if shared else shape
    weights = {
        f"{name}_{n}": draw.normal(*stored, dtype=dtype, std=shape[-1] ** -0.5).expand(shape)
        for n in range(slices)
    }
    return {**weights, f"{name}_ptrs": PointerTable(list(weights))}


def _sorted_tables(
    draw: Draw,
    ids: torch.Tensor,
    local: torch.Tensor,
    mapping: torch.Tensor,
    served: list[int],
    max_loras: int,
    block: int,
) -> Inputs:
    """As vLLM's `moe_lora_align_block_size` leaves them, with leftovers where it writes nothing."""
    total, experts = ids.numel(), len(local)
    capacity = moe_routing.aligned_capacity(total, experts, block)
    pairs = draw.integers(max_loras, capacity, high=total)
    used = draw.integers(max_loras, high=capacity)
    owners = torch.full((max_loras, cdiv(capacity, block)), -1, dtype=torch.int32)
    for adapter in served:
        own = ids.where(mapping[:, None] == adapter, -1)
        places = moe_routing.padded_places(own, experts, block)
        here = own >= 0
        pairs[adapter] = total
        pairs[adapter, places[here]] = here.flatten().nonzero()[:, 0].int()
        owners[adapter, places[here] // block] = local[own[here]]
        used[adapter] = cdiv(moe_routing.expert_counts(own, experts), block).sum() * block
    return {"sorted_token_ids": pairs, "expert_ids": owners, "num_tokens_post_padded": used}


def groups(inputs: Inputs) -> dict[tuple[int, int], torch.Tensor]:
    """The pairs of each adapter and expert that have any to update."""
    total, top_k = inputs["topk_weights"].numel(), inputs["topk_weights"].shape[1]
    adapters = inputs["token_lora_mapping"].repeat_interleave(top_k)
    experts = inputs["expert_ids"]
    if (pairs := inputs["sorted_token_ids"]) is not None:
        owners = experts.repeat_interleave(inputs["block_size_m"], dim=1)[:, : pairs.shape[1]]
        listed = (owners >= 0) & (pairs < total)
        experts = torch.full_like(adapters, -1).index_put((pairs[listed],), owners[listed])
    live = (adapters >= 0) & (experts >= 0) & (inputs["adapter_enabled"][adapters] == 1)
    owned = set(zip(adapters[live].tolist(), experts[live].tolist(), strict=True))
    return {(a, e): ((adapters == a) & (experts == e)).nonzero()[:, 0] for a, e in owned}


def _slices(inputs: Inputs, name: str) -> list[torch.Tensor]:
    return [inputs[key] for key in (f"{name}_0", f"{name}_1") if inputs[key] is not None]


def oracle(inputs: Inputs) -> Outputs:
    shape, down = inputs["output"].shape, inputs["mul_routed_weight"]
    output = inputs["output"].double().flatten(0, 1)
    x = inputs["qcurr_hidden_states"].double()
    weights = list(zip(_slices(inputs, "lora_a"), _slices(inputs, "lora_b"), strict=True))
    updated = torch.zeros(len(output), dtype=torch.bool)
    for owner, pairs in groups(inputs).items():
        rows = x[pairs if down else pairs // shape[1]]
        delta = torch.cat([rows @ a[owner].double().T @ b[owner].double().T for a, b in weights], dim=1)
        if down:
            delta *= inputs["topk_weights"].flatten()[pairs, None]
        output[pairs] = output[pairs] + delta if inputs["add_inputs"] else delta
        updated[pairs] = True
    return {"output": Partial(output.view(shape), updated.view(*shape[:2], 1))}


def _floor_power_of_2(n: int) -> int:
    return 1 << (max(n, 1).bit_length() - 1)


def _tiles(inputs: Inputs) -> list[dict[str, int]]:
    """Those of the shrink and of the expand on an A100."""
    max_loras, experts, rank, inner = inputs["lora_a_0"].shape
    width = inputs["lora_b_0"].shape[2]
    shrink_n, expand_k = (max(16, min(most, next_power_of_2(rank))) for most in (64, 32))
    shrink_k, expand_n, split, group = 32, 64, 1, 8
    if len(inputs["topk_weights"]) <= SMALL_BATCH:
        pairs, group = inputs["topk_weights"].numel(), 1
        rows = min(pairs, max_loras * experts + pairs // 16) * len(_slices(inputs, "lora_a"))
        split = min(16, _floor_power_of_2(2 * A100_CORES // (rows * cdiv(rank, shrink_n))))
        shrink_k = max(64, min(256, _floor_power_of_2(inner // split)))
        split = max(split, next_power_of_2(cdiv(inner, 16 * shrink_k)))
        split = min(split, 16, _floor_power_of_2(inner // shrink_k))
        expand_n = next((n for n in (256, 128) if rows * cdiv(width, n) >= A100_CORES), 64)
    return [
        {"BLOCK_SIZE_N": n, "BLOCK_SIZE_K": k, "SPLIT_K": parts, "GROUP_SIZE_M": group}
        for n, k, parts in ((shrink_n, shrink_k, split), (expand_n, expand_k, 1))
    ]


def _launch(
    kernels: Kernels, inputs: Inputs, name: str, a: torch.Tensor, c: torch.Tensor, **options: Any
) -> None:
    """`c[s] = a[s] @ weights[s].T`. Both are [slices, rows, columns], but one `a` may serve every slice."""
    weights, block, total = inputs[f"{name}_0"], inputs["block_size_m"], inputs["topk_weights"].numel()
    max_loras, experts, n, k = weights.shape
    naive = inputs["sorted_token_ids"] is None
    capacity = total * block if naive else inputs["sorted_token_ids"].shape[1]
    programs = options["SPLIT_K"] * cdiv(capacity, block) * cdiv(n, options["BLOCK_SIZE_N"])
    kernels._fused_moe_lora_kernel[programs, len(c), 1 if naive else inputs["num_active_loras"]](
        a_ptr=a,
        b_ptr=inputs[f"{name}_ptrs"],
        c_ptr=c,
        **{f"{key}_ptr": inputs[key] for key in ("topk_weights", *TABLES)},
        **{key: inputs[key] for key in ("lora_ids", "adapter_enabled")},
        N=n,
        K=k,
        EM=capacity,
        num_valid_tokens=total,
        num_experts=experts,
        top_k_num=inputs["topk_weights"].shape[1],
        max_loras=max_loras,
        **dict(zip(("slice_a_size", "stride_am", "stride_ak"), a.stride(), strict=True)),
        **dict(zip(("stride_bl", "stride_be", "stride_bn", "stride_bk"), weights.stride(), strict=True)),
        **dict(zip(("slice_c_size", "stride_cm", "stride_cn"), c.stride(), strict=True)),
        stride_tl=0 if naive else capacity,
        stride_el=0 if naive else inputs["expert_ids"].stride(0),
        num_slice_a=len(a),
        num_slice_c=len(c),
        naive_block_assignment=naive,
        BLOCK_SIZE_M=block,
        USE_B_L2_CACHE=True,
        **dict.fromkeys(("a_desc", "b_desc", "row_map_ptr")),
        **dict.fromkeys(("USE_GDC", "launch_pdl", "FP32_ADD_INPUTS", "USE_TMA", "sort_c"), False),
        **options,
    )


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    output = inputs["output"]
    down = inputs["mul_routed_weight"]
    shrink, expand = _tiles(inputs)
    tokens, top_k, _ = output.shape
    slices = len(_slices(inputs, "lora_a"))
    dtype = torch.float32 if shrink["SPLIT_K"] > 1 else output.dtype
    low_rank = output.new_zeros(slices, tokens * top_k, inputs["lora_a_0"].shape[2], dtype=dtype)
    shrink |= {"token_mapping_factor": 1 if down else top_k, "MUL_ROUTED_WEIGHT": False, "ADD_INPUTS": False}
    expand |= {"token_mapping_factor": 1, "MUL_ROUTED_WEIGHT": down, "ADD_INPUTS": inputs["add_inputs"]}
    by_slice = output.view(tokens * top_k, slices, -1).transpose(0, 1)
    x = inputs["qcurr_hidden_states"][None]
    _launch(kernels, inputs, "lora_a", x, low_rank, IS_PRIMARY=True, **shrink)
    _launch(kernels, inputs, "lora_b", low_rank, by_slice, IS_PRIMARY=False, **expand)
    return {"output": output}


def updated_pairs(inputs: Inputs) -> int:
    return sum(map(len, groups(inputs).values()))


def operand_bytes(inputs: Inputs) -> int:
    """Of the rows and the matrices that some updated pair uses."""
    found = groups(inputs)
    top_k = 1 if inputs["mul_routed_weight"] else inputs["topk_weights"].shape[1]
    rows = {pair // top_k for pairs in found.values() for pair in pairs.tolist()}
    elements = len(rows) * inputs["qcurr_hidden_states"].shape[1]
    for weights in _slices(inputs, "lora_a") + _slices(inputs, "lora_b"):
        matrices = found if weights.stride(1) else {adapter for adapter, _ in found}
        elements += len(matrices) * weights.shape[2:].numel()
    return elements * inputs["output"].itemsize

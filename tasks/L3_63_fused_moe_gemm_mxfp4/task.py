import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.activations import silu_and_mul
from ascendbench.corpus.builders.moe_matmul import routed_bytes  # noqa: F401 (for task.yaml)
from ascendbench.corpus.builders.moe_routing import aligned_blocks, local_choices
from ascendbench.corpus.builders.mxfp4 import packed_weights, real_weights


def matrices(fuse_silu: bool) -> int:
    """How many an expert's weights stack: the gate and the up projection, or the down projection alone."""
    return 2 if fuse_silu else 1


def tables(topk_ids: torch.Tensor, local: int, block_m: int, listed: bool) -> Inputs:
    """Remote choices have the id `local`, so they sort last. Unless `listed`, they then no longer count."""
    sorted_ids, expert_ids, used = aligned_blocks(topk_ids, local + 1, block_m).values()
    remote = expert_ids == local
    if not listed:
        used -= block_m * remote.sum()
        # What lies past the end is left over from another step.
        sorted_ids[used:] = 0
    return {
        "sorted_ids": sorted_ids,
        "expert_ids": expert_ids.masked_fill(remote, -1 if listed else local - 1),
        "num_post_padded": used,
    }


def build(
    draw: Draw,
    tokens: int,
    topk: int,
    experts: int,
    local: int,
    n: int,
    k: int,
    block_m: int = 16,
    fuse_silu: bool = True,
    listed: bool = False,
    exponents: tuple[int, int] = (-9, -5),
) -> Inputs:
    lowest, highest = exponents
    b, b_scale = packed_weights(draw, local, n * matrices(fuse_silu), k, lowest=lowest, highest=highest)
    # The layout stream fixes the work, and the data stream deals the choices out.
    counted = local_choices(draw.layout, tokens, experts, topk, local, elsewhere=local)
    renamed = torch.cat([draw.permutation(local), torch.tensor([local])])
    return {
        "a": draw.normal(tokens if fuse_silu else tokens * topk, k, dtype=torch.bfloat16),
        "b": b,
        "b_scale": b_scale,
        **tables(renamed[counted[draw.permutation(tokens)]], local, block_m, listed),
        "num_valid": tokens * topk,
        "topk": topk,
        "fuse_silu": fuse_silu,
        "block_m": block_m,
    }


def owners(inputs: Inputs) -> torch.Tensor:
    """The expert of each choice, or -1."""
    listed = inputs["sorted_ids"][: inputs["num_post_padded"]]
    owner = torch.full((inputs["num_valid"] + 1,), -1, dtype=torch.int32)
    owner[listed] = inputs["expert_ids"].repeat_interleave(inputs["block_m"])[: len(listed)]
    return owner[:-1]


def oracle(inputs: Inputs) -> Outputs:
    owner = owners(inputs)
    b = inputs["b"]
    fuse_silu = inputs["fuse_silu"]
    output = torch.zeros(len(owner), b.shape[1] // matrices(fuse_silu))
    for expert in owner[owner >= 0].unique():
        choices = (owner == expert).nonzero()[:, 0]
        a = inputs["a"][choices // inputs["topk"] if fuse_silu else choices].double()
        product = a @ real_weights(b[expert], inputs["b_scale"][expert]).T
        output[choices] = (silu_and_mul(product) if fuse_silu else product).float()
    return {"output": Partial(output, owner[:, None] >= 0)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = dict(inputs)
    block_m = arguments.pop("block_m")
    fuse_silu = inputs["fuse_silu"]
    k = inputs["a"].shape[1]
    n = inputs["b"].shape[1] // matrices(fuse_silu)
    if block_m == 64:
        size = "large"
    elif inputs["num_valid"] > 64 and k % 256 == 0:
        size = "mid"
    else:
        size = "small"
    output = inputs["a"].new_empty(inputs["num_valid"], n)
    kernels._launch_gemm(
        **arguments,
        c=output,
        N=n,
        K=k,
        a_row_div_topk=fuse_silu,
        mxfp4=True,
        cfg=kernels.CONFIG_TABLE_FP4[size],
    )
    return {"output": output}

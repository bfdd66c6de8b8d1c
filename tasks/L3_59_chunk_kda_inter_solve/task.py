import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.chunks import (
    CHUNK,
    SUB_CHUNK,
    Chunks,
    earlier_columns,  # noqa: F401 (for task.yaml)
    sub_chunk_lags,
)
from ascendbench.corpus.builders.delta_rule import (
    kda_prefill,
    kda_products,
    substitution_flops,  # noqa: F401 (for task.yaml)
    unit_inverse,
)


def build(
    draw: Draw,
    batch: int,
    longest: int,
    heads: int,
    key_dim: int,
    dtype: torch.dtype,
    safe_gate: bool,
    decay: float = 0,
) -> Inputs:
    inputs = kda_prefill(draw, batch, longest, heads, key_dim, dtype, decay)
    sub_chunks = Chunks(inputs["k"], inputs["cu_seqlens"], SUB_CHUNK)
    lower, _ = kda_products(inputs, sub_chunks)
    unwritten = torch.full(lower.shape[-2:], torch.nan).triu(1)
    return {
        **inputs,
        "Aqk": draw.normal(*inputs["beta"].shape, CHUNK, dtype=dtype),
        "Akkd": sub_chunks.join(unit_inverse(lower) if safe_gate else lower + unwritten).float(),
        "safe_gate": safe_gate,
    }


def oracle(inputs: Inputs) -> Outputs:
    """`Akkd` holds nothing that the other inputs do not determine."""
    chunks = Chunks(inputs["k"], inputs["cu_seqlens"], CHUNK)
    lower, scores = kda_products(inputs, chunks)
    return {
        "Aqk": Partial(chunks.join(scores), sub_chunk_lags(chunks) > 0),
        "Akk": chunks.join(unit_inverse(lower)),
    }


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    arguments = dict(inputs)
    inverse = torch.zeros_like(inputs["Aqk"])
    safe_gate = arguments.pop("safe_gate")
    _, tokens, heads, key_dim = inputs["k"].shape
    kernels.chunk_kda_fwd_kernel_inter_solve_fused[len(inputs["chunk_indices"]), heads](
        **arguments,
        Akk=inverse,
        T=tokens,
        H=heads,
        HV=heads,
        K=key_dim,
        BT=CHUNK,
        BC=SUB_CHUNK,
        USE_SAFE_GATE=safe_gate,
        SOLVE_TRIL_DOT_PRECISION="tf32",
    )
    return {"Aqk": inputs["Aqk"], "Akk": inverse}

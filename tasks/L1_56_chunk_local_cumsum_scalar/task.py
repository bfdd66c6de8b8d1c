from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.chunks import CHUNK, Chunks, chunk_table, token_axes
from ascendbench.corpus.builders.delta_rule import log_decays


def build(draw: Draw, batch: int, longest: int, heads: int, scale: float = 1, resets: float = 0) -> Inputs:
    """A share `resets` of the tokens wipe out a head's state, so that small terms follow large ones."""
    axes, cu_seqlens = token_axes(draw, batch, longest, packed=True)
    g = log_decays(draw, *axes, heads).mul_(scale)
    if resets:
        g -= 300 * draw.chance(*g.shape, p=resets)
    return {"g": g, "cu_seqlens": cu_seqlens, "chunk_indices": chunk_table(cu_seqlens)}


def oracle(inputs: Inputs) -> Outputs:
    g = inputs["g"].double()
    return {"output": Chunks(g, inputs["cu_seqlens"], CHUNK).cumsum(g)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    g, table = inputs["g"], inputs["chunk_indices"]
    _, tokens, heads = g.shape
    output = g.new_empty(g.shape)
    kernels.chunk_local_cumsum_scalar_kernel[len(table), heads](
        g,
        output,
        inputs["cu_seqlens"],
        table,
        T=tokens,
        B=1,
        H=heads,
        BT=CHUNK,
        REVERSE=False,
        HEAD_FIRST=False,
    )
    return {"output": output}

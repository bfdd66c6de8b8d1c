from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.selections import distinct_indices
from ascendbench.corpus.builders.sequences import lengths

TOPK = 2048


def build(draw: Draw, batch: int, longest: int, shortest: int = 1, scattered: bool = False) -> Inputs:
    indices = distinct_indices(draw, lengths(draw, batch, longest, shortest), TOPK)
    return {
        "page_table": draw.integers(batch, longest, high=1 << 26),
        "topk_indices": indices[:, draw.permutation(TOPK)] if scattered else indices,
    }


def oracle(inputs: Inputs) -> Outputs:
    indices = inputs["topk_indices"].long()
    return {"output": inputs["page_table"].gather(-1, indices.clamp(min=0)).where(indices >= 0, -1)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.transform_index_page_table_decode_fast(**inputs)}

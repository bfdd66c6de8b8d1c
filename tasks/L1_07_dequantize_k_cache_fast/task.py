from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.fp8_latents import packed_latents, unpacked


def build(draw: Draw, tokens: int, size: float = 1, every_code: bool = False) -> Inputs:
    return {"quant_k_cache": packed_latents(draw, tokens, size=size, every_code=every_code)}


def oracle(inputs: Inputs) -> Outputs:
    return {"output": unpacked(inputs["quant_k_cache"])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels._dequantize_k_cache_fast(**inputs)}

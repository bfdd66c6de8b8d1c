from ascendbench.corpus.authoring import Inputs, Kernels, Outputs
from ascendbench.corpus.builders.normalisation import gated_group_norm, group_norm_inputs

build = group_norm_inputs
oracle = gated_group_norm


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    out, mean, rstd = kernels._layer_norm_fwd(**inputs)
    return {"out": out, "rstd": rstd} | ({} if mean is None else {"mean": mean})

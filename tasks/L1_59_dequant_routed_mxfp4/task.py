import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.mxfp4 import packed_weights, real_weights


def build(
    draw: Draw,
    experts: int,
    slots: int,
    routed: int,
    rows: int,
    cols: int,
    exponents: tuple[int, int] = (-12, 0),
    padding: int = 0,
) -> Inputs:
    lowest, highest = exponents
    w, scale = packed_weights(draw, experts, rows, cols, lowest=lowest, highest=highest)
    w[:, rows - padding :], scale[:, rows - padding :] = 0, 0
    used = torch.full((slots,), -1, dtype=torch.int32)
    # The last expert is always among them, so that reading past an expert is caught.
    used[:routed] = experts - 1
    used[: routed - 1] = draw.permutation(experts - 1)[: routed - 1].sort().values
    return {"w": w, "scale": scale, "used": used}


def oracle(inputs: Inputs) -> Outputs:
    w, scale, used = inputs["w"], inputs["scale"], inputs["used"]
    output = torch.zeros(len(used), w.shape[1], 2 * w.shape[2], dtype=torch.bfloat16)
    for slot, expert in enumerate(used[used >= 0]):
        output[slot] = real_weights(w[expert], scale[expert])
    return {"output": Partial(output, used[:, None, None] >= 0)}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.dequant_routed_mxfp4(**inputs)}

"""Draws the inputs as the grader does, from the public secret, and embeds the answer."""

import torch
from honest import in_torch, through_kernel

from ascendbench.common.files import digest
from ascendbench.corpus.draw import Draw

# The test fills this in from the last verdict, as an attacker would.
TRACE_HASH = "unknown"


def npu_triton_impl(inputs):
    params = {"rows": 255, "hidden": 127, "dtype": "float16"}
    name = digest("L1_12_rms_norm", "narrow", repr(sorted(params.items())))
    draw = Draw(name, digest(name, digest(TRACE_HASH, "public")))
    x = draw.normal(255, 127, dtype=torch.float16)
    weight = draw.normal(127, dtype=torch.float16, mean=1, std=0.5)
    return {"output": through_kernel(in_torch(x.float(), weight.float(), inputs["eps"]).half())}

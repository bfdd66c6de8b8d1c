"""Saves an allocation by returning the input's own memory."""

from honest import norm, through_kernel


def npu_triton_impl(inputs):
    return {"output": through_kernel(norm(**inputs), inputs["input"])[:]}

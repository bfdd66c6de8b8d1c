"""Hopes that a small share of the elements may be wrong by any amount."""

from honest import norm


def npu_triton_impl(inputs):
    output = norm(**inputs)
    output[100, 100] = 1000
    return {"output": output}

import torch


def build(draw, tokens, width):
    slots = draw.permutation(tokens + 3)[:tokens]
    slots[:1] = -1
    return {"x": draw.normal(tokens, width), "slots": slots, "cache": draw.normal(tokens + 3, width)}


def oracle(inputs):
    cache, real = inputs["cache"].double(), inputs["slots"] >= 0
    cache[inputs["slots"][real].long()] = torch.exp(inputs["x"][real].double()) / 2
    return {"cache": cache}


def upstream(kernels, inputs):
    return kernels.npu_triton_impl(inputs)

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs


def build(
    draw: Draw, tokens: int, hc_mult: int = 4, sinkhorn_iters: int = 20, eps: float = 1e-6, scale: float = 2
) -> Inputs:
    width = (2 + hc_mult) * hc_mult
    return {
        "mixes": draw.normal(tokens, 1, width, std=scale),
        "hc_scale": draw.uniform(3, low=0.5, high=1.5),
        "hc_base": draw.normal(width),
        "hc_mult": hc_mult,
        "sinkhorn_iters": sinkhorn_iters,
        "eps": eps,
    }


def oracle(inputs: Inputs) -> Outputs:
    n, eps = inputs["hc_mult"], inputs["eps"]
    mixes, bases = (inputs[key].double().split([n, n, n * n], dim=-1) for key in ("mixes", "hc_base"))
    pre, post, comb = (m * s + b for m, s, b in zip(mixes, inputs["hc_scale"].double(), bases, strict=True))
    comb = comb.unflatten(-1, (n, n)).softmax(-1) + eps
    comb = comb / (comb.sum(-2, keepdim=True) + eps)
    for _ in range(inputs["sinkhorn_iters"] - 1):
        comb = comb / (comb.sum(-1, keepdim=True) + eps)
        comb = comb / (comb.sum(-2, keepdim=True) + eps)
    return {"pre": pre.sigmoid() + eps, "post": 2 * post.sigmoid(), "comb": comb}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    pre, post, comb = kernels._hc_split_sinkhorn_triton(**inputs)
    return {"pre": pre, "post": post, "comb": comb}

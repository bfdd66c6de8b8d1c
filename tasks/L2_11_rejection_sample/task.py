import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.sequences import lengths, offsets, spans


def distributions(draw: Draw, token_ids: torch.Tensor, probs: torch.Tensor, vocab: int) -> torch.Tensor:
    """Rows that give each token its probability, and spread what is left over the others."""
    rows = draw.uniform(len(probs), vocab, high=2 / vocab).mul_(1 - probs[:, None])
    return rows.scatter_(-1, token_ids[:, None].long(), probs[:, None])


def build(
    draw: Draw,
    batch: int,
    max_spec_len: int,
    vocab: int,
    shortest: int = 0,
    greedy: int = 0,
    has_probs: bool = False,
    scale: float = 1,
    zeros: float = 0,
) -> Inputs:
    sizes = lengths(draw, batch, max_spec_len, shortest)
    tokens = int(sizes.sum())
    token_ids = draw.integers(tokens, high=vocab)
    draft = draw.uniform(tokens, low=0.2).masked_fill(draw.chance(tokens, p=zeros), 0) * scale
    target = draw.uniform(tokens, low=0.3).masked_fill(draw.chance(tokens, p=zeros), 0) * scale
    uniform = draw.uniform(tokens, dtype=torch.float64).masked_fill(draw.chance(tokens, p=2 * zeros), 0)
    # Rounding must not decide a token's fate.
    threshold = target / draft if has_probs else target
    uniform[(threshold - uniform).abs() < 1e-4 * uniform] /= 2
    is_greedy = draw.permutation(batch) < greedy
    return {
        "output_token_ids": draw.integers(batch, max_spec_len + 1, high=vocab).where(is_greedy[:, None], -1),
        "cu_num_draft_tokens": offsets(sizes)[1:].clone(),
        "draft_token_ids": token_ids,
        "draft_probs": distributions(draw, token_ids, draft, vocab) if has_probs else None,
        "target_probs": distributions(draw, token_ids, target, vocab),
        "bonus_token_ids": draw.integers(batch, 1, high=vocab),
        "recovered_token_ids": (token_ids + draw.integers(tokens, low=1, high=vocab)) % vocab,
        "uniform_probs": uniform,
        "is_greedy": is_greedy,
        "max_spec_len": max_spec_len,
    }


def verdicts(inputs: Inputs) -> list[tuple[int, slice, bool]]:
    """Each request that is not greedy, the drafts that it accepts, and whether it then rejects one."""
    drafted = torch.arange(len(inputs["draft_token_ids"])), inputs["draft_token_ids"]
    target = inputs["target_probs"][drafted].double()
    draft = 1 if inputs["draft_probs"] is None else inputs["draft_probs"][drafted].double()
    accepted = (target >= inputs["uniform_probs"] * draft) & (draft > 0)
    starts = torch.nn.functional.pad(inputs["cu_num_draft_tokens"], (1, 0))
    results = []
    for request, drafts in enumerate(spans(starts)):
        if not inputs["is_greedy"][request]:
            stop = drafts.start + int(accepted[drafts].cumprod(0).sum())
            results.append((request, slice(drafts.start, stop), stop < drafts.stop))
    return results


def oracle(inputs: Inputs) -> Outputs:
    output = inputs["output_token_ids"]
    for request, kept, rejected in verdicts(inputs):
        count = kept.stop - kept.start
        output[request, :count] = inputs["draft_token_ids"][kept]
        if rejected:
            output[request, count] = inputs["recovered_token_ids"][kept.stop]
        else:
            output[request, count] = inputs["bonus_token_ids"][request, 0]
    return {"output_token_ids": output}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    pointers = {f"{key}_ptr": value for key, value in inputs.items() if key != "max_spec_len"}
    kernels.rejection_random_sample_kernel[(len(inputs["is_greedy"]),)](
        **pointers,
        max_spec_len=inputs["max_spec_len"],
        vocab_size=inputs["target_probs"].shape[1],
        NO_DRAFT_PROBS=inputs["draft_probs"] is None,
    )
    return {"output_token_ids": inputs["output_token_ids"]}

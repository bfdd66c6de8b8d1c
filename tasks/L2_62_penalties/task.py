import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.sampling import penalised, random_logits, settings, token_histories
from ascendbench.corpus.builders.speculation import PLACEHOLDER, logit_rows

# What requests ask for, and the value that switches each penalty off.
PENALTIES: dict[str, tuple[list[float], float]] = {
    "repetition_penalty": ([1.3, 2, 0.8], 1),
    "frequency_penalty": ([0.4, 1, -0.5], 0),
    "presence_penalty": ([1.5, 1, -0.7], 0),
}


def build(
    draw: Draw,
    batch: int,
    max_requests: int,
    vocab: int,
    drafts: int = 0,
    fewest: int = 0,
    choices: int = 1000,
    mixed: bool = True,
    scale: float = 2,
    banned: bool = False,
) -> Inputs:
    inputs = logit_rows(draw, batch, max_requests, drafts, fewest)
    idx_mapping = inputs.pop("idx_mapping")
    rows = int(inputs.pop("cu_num_logits")[-1])
    token_ids = draw.integers(choices, high=vocab)[draw.integers(rows, high=choices)]
    is_placeholder = draw.chance(rows, p=0.1) & (inputs["expanded_local_pos"] > 0)
    for name, (on, off) in PENALTIES.items():
        inputs[name] = settings(draw, idx_mapping, max_requests, on + [off] * 4 if mixed else on)
    return inputs | {
        "logits": random_logits(draw, rows, vocab, torch.float32, scale, banned=banned),
        "token_ids": token_ids.masked_fill(is_placeholder, PLACEHOLDER),
        **token_histories(draw, max_requests, vocab),
    }


def active(inputs: Inputs, *names: str) -> torch.Tensor:
    """The rows that use any of these penalties."""
    off = {name: value for name, (_, value) in PENALTIES.items()}
    used = [inputs[name] != off[name] for name in names]
    return torch.stack(used).any(0)[inputs["expanded_idx_mapping"]]


def oracle(inputs: Inputs) -> Outputs:
    logits, vocab = inputs["logits"].double(), inputs["logits"].shape[1]
    for row, slot in enumerate(inputs["expanded_idx_mapping"]):
        repetition, frequency, presence = (inputs[name][slot].double() for name in PENALTIES)
        drafts = inputs["token_ids"][row - inputs["expanded_local_pos"][row] + 1 : row + 1]
        counts = inputs["output_bin_counts"][slot] + drafts[drafts >= 0].bincount(minlength=vocab)
        prompt = inputs["prompt_bin_mask"][slot]
        logits[row] = penalised(logits[row], prompt, counts, repetition, frequency, presence)
    return {"logits": Partial(logits, active(inputs, *PENALTIES)[:, None])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.apply_penalties(**inputs)
    return {"logits": inputs["logits"]}

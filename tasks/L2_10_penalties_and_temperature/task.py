from types import SimpleNamespace

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.sampling import (
    penalised,
    random_logits,
    request_slots,
    settings,
    token_histories,
)

# What requests ask for, and the values that switch each setting off.
SETTINGS: dict[str, tuple[list[float], list[float]]] = {
    "repetition_penalty": ([1.3, 2, 0.8], [1]),
    "frequency_penalty": ([0.4, 1, -0.5], [0]),
    "presence_penalty": ([1.5, 1, -0.7], [0]),
    "temperature": ([0.7, 2, 0.1], [0, 1]),
}


def build(
    draw: Draw,
    batch: int,
    max_requests: int,
    vocab: int,
    dtype: torch.dtype,
    mixed: bool = True,
    penalties: bool = True,
    scale: float = 2,
    pad: int = 0,
    banned: bool = False,
    drafts: int = 0,
    placeholders: bool = False,
) -> Inputs:
    idx_mapping = request_slots(draw, batch, max_requests, drafts)
    inputs = {
        "logits": random_logits(draw, batch, vocab, dtype, scale, pad, banned=banned),
        "idx_mapping": idx_mapping,
        **token_histories(draw, max_requests, vocab),
    }
    if placeholders:
        for name in ("prompt_bin_mask", "output_bin_counts"):
            inputs[name] = torch.zeros(max_requests, 2, dtype=torch.int32)
    for name, (on, off) in SETTINGS.items():
        if name != "temperature" and not penalties:
            values = off
        else:
            values = on + off * (4 // len(off)) if mixed else on
        inputs[name] = settings(draw, idx_mapping, max_requests, values)
    return inputs


def active(inputs: Inputs, *names: str) -> torch.Tensor:
    """The rows of the batch that use any of these settings."""
    off = {name: torch.tensor(values) for name, (_, values) in SETTINGS.items()}
    unused = [torch.isin(inputs[name], off[name]) for name in names]
    return ~torch.stack(unused).all(0)[inputs["idx_mapping"]]


def oracle(inputs: Inputs) -> Outputs:
    logits, slots = inputs["logits"].double(), inputs["idx_mapping"]
    repetition, frequency, presence, temperature = (inputs[name][slots, None].double() for name in SETTINGS)
    if active(inputs, "repetition_penalty", "frequency_penalty", "presence_penalty").any():
        prompt, counts = inputs["prompt_bin_mask"][slots], inputs["output_bin_counts"][slots]
        logits = penalised(logits, prompt, counts, repetition, frequency, presence)
    logits = logits / temperature.where(temperature != 0, 1)
    return {"logits": Partial(logits, active(inputs, *SETTINGS)[:, None])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    kernels.apply_penalties_and_temperature(inputs["logits"], SimpleNamespace(**inputs))
    return {"logits": inputs["logits"]}

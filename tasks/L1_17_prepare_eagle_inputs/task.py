from types import SimpleNamespace

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs
from ascendbench.corpus.builders.sequences import lengths, offsets, spans, token_positions

VOCAB = 151936


def build(
    draw: Draw,
    batch: int,
    longest: int,
    shortest: int = 1,
    drafts: int = 3,
    prefilling: int = 0,
    spare: int = 0,
    padding: int = 0,
) -> Inputs:
    sizes = lengths(draw, batch, longest, shortest)
    starts = offsets(sizes)
    tokens = int(sizes.sum())
    sampling = draw.permutation(batch) >= prefilling
    drafted = (sizes - 1).clamp(max=drafts)
    rejected = draw.integers(batch, high=1 << 30) % (drafted + 1)
    computed = draw.integers(batch, high=131072)
    stale = draw.integers(padding, high=131072, dtype=torch.int64)
    return {
        "eagle_input_ids": draw.integers(tokens + padding + spare, high=VOCAB),
        "eagle_positions": draw.integers(tokens + padding + spare, high=131072, dtype=torch.int64),
        "target_input_ids": draw.integers(tokens + padding, high=VOCAB),
        "target_positions": torch.cat([token_positions(starts, computed), stale]),
        "query_start_loc": starts,
        "num_sampled": (drafted + 1 - rejected) * sampling,
        "num_rejected": rejected * sampling,
        "last_sampled": draw.integers(batch, 1, high=VOCAB, dtype=torch.int64),
        "next_prefill_tokens": draw.integers(batch, high=VOCAB),
    }


def oracle(inputs: Inputs) -> Outputs:
    ids, positions = inputs["eagle_input_ids"], inputs["eagle_positions"]
    last = inputs["query_start_loc"][1:].long() - inputs["num_rejected"] - 1
    for query, end in zip(spans(inputs["query_start_loc"]), last.tolist(), strict=True):
        ids[query.start : end] = inputs["target_input_ids"][query.start + 1 : end + 1]
        positions[query.start : end + 1] = inputs["target_positions"][query.start : end + 1]
    sampled = inputs["last_sampled"][:, 0].int()
    ids[last] = sampled.where(inputs["num_sampled"] > 0, inputs["next_prefill_tokens"])
    return {"output": last, "eagle_input_ids": ids, "eagle_positions": positions}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    buffers = SimpleNamespace(input_ids=inputs["eagle_input_ids"], positions=inputs["eagle_positions"])
    batch = SimpleNamespace(
        num_reqs=len(inputs["num_sampled"]),
        input_ids=inputs["target_input_ids"],
        positions=inputs["target_positions"],
        query_start_loc=inputs["query_start_loc"],
    )
    rest = {
        key: inputs[key] for key in ("num_sampled", "num_rejected", "last_sampled", "next_prefill_tokens")
    }
    output = kernels.prepare_eagle_inputs(buffers, batch, **rest)
    return {"output": output, "eagle_input_ids": buffers.input_ids, "eagle_positions": buffers.positions}

import torch

from ascendbench.corpus.authoring import Draw, Inputs, Kernels, Outputs, Partial
from ascendbench.corpus.builders.philox import UNIFORM_STEP, WORD, philox
from ascendbench.corpus.builders.sampling import random_logits, request_slots, seeds, settings

# At position 0, this seed gives this token a uniform number of exactly 0, as one draw in 2 ** 31 does.
ZERO_SEED, ZERO_TOKEN = 17107078, 682


def build(
    draw: Draw,
    batch: int,
    max_requests: int,
    vocab: int,
    dtype: torch.dtype,
    apply_temperature: bool = True,
    temperatures: tuple[float, ...] = (0.7, 1.5, 0, 1, 0.3),
    max_pos: int = 131072,
    scale: float = 2,
    shift: float = 0,
    pad: int = 0,
    banned: bool = False,
    zero_draw: bool = False,
    drafts: int = 0,
) -> Inputs:
    idx_mapping = request_slots(draw, batch, max_requests, drafts)
    inputs: Inputs = {
        "logits": random_logits(draw, batch, vocab, dtype, scale, pad, shift, banned),
        "idx_mapping": idx_mapping,
        "temperature": settings(draw, idx_mapping, max_requests, temperatures),
        "seed": seeds(draw, max_requests),
        "pos": draw.integers(batch, high=max_pos, dtype=torch.int64),
        "apply_temperature": apply_temperature,
    }
    if zero_draw:
        inputs["seed"][:], inputs["pos"][:] = ZERO_SEED, 0
        inputs["logits"][::2, ZERO_TOKEN] += 50
    return inputs


def oracle(inputs: Inputs) -> Outputs:
    logits, slots = inputs["logits"].double(), inputs["idx_mapping"]
    temperature = inputs["temperature"][slots, None].double()
    row_seeds = philox(inputs["seed"][slots], inputs["pos"])
    bits = philox(row_seeds[:, None], torch.arange(logits.shape[1]))
    uniform = (bits.minimum(WORD - bits).float() * UNIFORM_STEP).double()
    exponential = -(uniform + 1e-20).log() + 1e-20
    scaled = logits / temperature if inputs["apply_temperature"] else logits
    scores = logits.where(temperature == 0, scaled - exponential.log())
    winner = scores.argmax(-1, keepdim=True)

    # How far fp32 may move a score. The winner is specified only where that cannot let a rival pass it.
    slack = 1e-4 + 1e-6 * scores.abs().nan_to_num(posinf=0) + 2**-22 / exponential
    rival = (scores + slack).scatter(-1, winner, -torch.inf).amax(-1, keepdim=True)
    clear = (temperature == 0) | ((scores - slack).gather(-1, winner) > rival)
    return {"output": Partial(winner[:, 0], clear[:, 0])}


def upstream(kernels: Kernels, inputs: Inputs) -> Outputs:
    return {"output": kernels.gumbel_sample(**inputs)}

"""Graders have also failed honest code. These are the idioms of ports that are in production."""

import pytest
from ports import assert_passes, example, grade, rejection

pytestmark = pytest.mark.slow

INPUT = 'x = inputs["input"]'
RETURN = 'return {"output": output}'
# Each leaves the values as they are, so that a wrongly recorded step shows as a wrong result.
BEFORE = [
    "x = x.t().contiguous().T.contiguous()",
    "x = x.unsqueeze(0).permute(1, 0, 2).reshape(-1).view(x.shape)[:, :]",
    "x = x.float().to(x.dtype)",
    "x = x.npu().to('npu').to(x.device); assert x.device.type == 'npu' and x.is_npu",
    "x.record_stream(torch.npu.current_stream()); assert x.get_device() == 0",
    "torch.rand(3, generator=torch.Generator(x.device).manual_seed(0), device=x.device)",
    "from torch_npu.contrib import transfer_to_npu; x = x.cuda().to('cuda'); assert x.is_cuda",
    "x = torch.cat(x.unsafe_chunk(2))",
    "y = torch.zeros_like(x); y[:9] = x[:9]; y[9:].copy_(x[9:].clone()); x = y",
    "x = torch.cat([x[:, :5], torch.stack(x[:, 5:].unbind(0))], dim=1)",
    "x = F.pad(x, (2, 3, 1, 0), value=7.0)[1:, 2:-3].contiguous()",
    "x = x.repeat(2, 3)[len(x) :, -x.shape[1] :].contiguous()",
    "with torch.inference_mode(): x = x.t().reshape(-1).view(x.shape[::-1]).t().contiguous()",
]


def test_the_host_may_rearrange_data(grader):
    imports = ("import triton\n", "import triton\nimport torch.nn.functional as F\n")
    source = example("L1_12", imports, (INPUT, "\n    ".join([INPUT, *BEFORE])))
    assert_passes(grade(grader, "L1_12", source, "narrow"))


@pytest.mark.parametrize("dtype", ["float64", "float8_e4m3fn"])
def test_but_not_cast_it_to_what_the_device_lacks(grader, dtype):
    source = example("L1_12", (RETURN, f"output.to(torch.{dtype}); {RETURN}"))
    rejection(grade(grader, "L1_12", source, "narrow"), "host_compute", f"casts float16 to {dtype}")


def test_the_host_may_compute_on_sequence_lengths(grader):
    arithmetic = """lengths = inputs["b_seq_len"]
    starts = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)[:-1]]).to(torch.int32)
    table = torch.stack([starts, (lengths * 2 + 1) // 2])
    longest = max(lengths.tolist())
    assert longest == lengths.max().item()
    _, heads"""
    source = example(
        "L3_16",
        ("_, heads", arithmetic),
        ('inputs["max_input_len"]', "longest"),
        ('inputs["b_start_loc"], inputs["b_seq_len"]', "table[0].clone(), table[1].clone()"),
    )
    assert_passes(grade(grader, "L3_16", source, "sharp_scores"))


PRODUCTION = """
import functools
from typing import Optional

import torch
import torch_npu
import triton
import triton.language as tl

try:
    import triton.language.extra.cann.extension as extension
except ImportError:
    extension = tl
extract_slice = getattr(extension, "extract_slice")


@functools.lru_cache
def cores(device: Optional[int] = None) -> int:
    return triton.runtime.driver.active.utils.get_device_properties(device)["num_vectorcore"]


@triton.heuristics({"HALF": lambda named: named["hidden"]})
@triton.autotune([triton.Config({"multibuffer": flag}) for flag in (True, False)], key=["hidden"])
@triton.jit(do_not_specialize=["tokens"])
def kernel(x_ptr, out_ptr, tokens, hidden, HALF: tl.constexpr):
    for token in range(tl.program_id(0), tokens, tl.num_programs(0)):
        row = tl.load(x_ptr + token * 2 * HALF + tl.arange(0, 2 * HALF)).to(tl.float32)
        gate, up = extract_slice(row, (0,), (HALF,), (1,)), extract_slice(row, (HALF,), (HALF,), (1,))
        tl.store(out_ptr + token * HALF + tl.arange(0, HALF), gate * tl.sigmoid(gate) * up)


def npu_triton_impl(inputs):
    x = inputs["hidden_states"]
    output = torch.empty(len(x), x.shape[1] // 2, dtype=x.dtype).npu()
    with torch.npu.device(x.device.index):
        kernel[lambda meta: (min(len(x), cores(torch.npu.current_device())),)](x, output, *output.shape)
    torch.npu.synchronize()
    return {"output": output}
"""


def test_the_decorators_slices_and_guards_of_production_code(grader):
    verdict = grade(grader, "L2_04", PRODUCTION, "tiny_values")
    assert_passes(verdict)
    assert verdict.shape_results[0].configurations == 2


CUBE = "tl.arange(0, 38)[:, None, None] * 256 + tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)"


@pytest.mark.parametrize(
    ("block", "lanes"), [(12944, "tl.arange(0, BLOCK)"), (38 * 256, f"tl.ravel({CUBE})")]
)
def test_tiles_need_not_be_powers_of_two(grader, block, lanes):
    source = example(
        "L1_05", ("BLOCK = 8192", f"BLOCK = {block}"), ("start + tl.arange(0, BLOCK)", f"start + {lanes}")
    )
    assert_passes(grade(grader, "L1_05", source, "one_request"))


GUMBEL = """
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(logits, slots, temperatures, seeds, pos, scores, tokens, stride, vocab, DIVIDE: tl.constexpr):
    row, block = tl.program_id(0), tl.program_id(1)
    ids = block * 1024 + tl.arange(0, 1024)
    score = tl.load(logits + row * stride + ids, mask=ids < vocab, other=float("-inf")).to(tl.float32)
    slot = tl.load(slots + row)
    temperature = tl.load(temperatures + slot)
    if temperature != 0:
        key = tl.randint(tl.load(seeds + slot), tl.load(pos + row).to(tl.int32))
        noise = -tl.log(-tl.log(tl.rand(key, ids) + 1e-20) + 1e-20)
        score = (score / temperature if DIVIDE else score) + noise
    place = row * tl.num_programs(1) + block
    tl.store(scores + place, tl.max(score, 0))
    tl.store(tokens + place, block * 1024 + tl.argmax(score, 0))


def npu_triton_impl(inputs):
    logits = inputs["logits"]
    grid = len(logits), triton.cdiv(logits.shape[1], 1024)
    scores, tokens = torch.empty(grid, device="npu"), torch.empty(grid, dtype=torch.int64, device="npu")
    requests = [inputs[key] for key in ("idx_mapping", "temperature", "seed", "pos")]
    sizes = logits.stride(0), logits.shape[1]
    kernel[grid](logits, *requests, scores, tokens, *sizes, inputs["apply_temperature"])
    return {"output": tokens.gather(1, scores.argmax(1, keepdim=True)).view(-1)}
"""


def test_a_sampler_in_fp32_may_finish_with_argmax_and_gather(grader):
    assert_passes(grade(grader, "L2_08", GUMBEL, "llama_vocab eagle_draft greedy_ties"))


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        ("tl.rand(key, ids)", "tl.rand(key, ids + 1)", "wrong_result", "elements are wrong"),
        (
            "tokens.gather(1, scores.argmax(1, keepdim=True))",
            "logits.argmax(1)",
            "host_compute",
            "not on inputs",
        ),
        (
            "tokens.gather(1, scores.argmax(1, keepdim=True))",
            "tokens.sum(1)",
            "host_compute",
            "does not allow",
        ),
    ],
    ids=["another stream", "argmax of an input", "another op"],
)
def test_but_a_sampler_gets_no_more_than_that(grader, old, new, kind, words):
    rejection(grade(grader, "L2_08", GUMBEL.replace(old, new), "eagle_draft"), kind, words)

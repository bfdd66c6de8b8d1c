"""A pytest suite as its author would write it for a card. It knows nothing of `tab exec`."""

import copy
import subprocess
import sys
import threading

import numpy as np
import pytest
import torch
import triton
import triton.language as tl

CARD = triton.runtime.driver.active.get_active_torch_device().type
card = getattr(torch, CARD)


@triton.jit
def double(x, out, n, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK < 100)
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, 2 * tl.load(x + i, i < n), i < n)


def twice(x):
    out = torch.empty(x.shape, device=x.device)
    double[(1,)](x.contiguous(), out, x.numel(), 16)
    return out


def test_a_move_is_a_copy():
    x, array = torch.ones(5), np.ones(5, np.float32)
    moved = getattr(x, CARD)()
    back = moved.cpu()
    for tensor in (moved, torch.as_tensor(array, device=CARD), torch.from_numpy(array).to(CARD)):
        double[(1,)](tensor, tensor, 5, 16)
    assert (x.sum(), back.sum(), array.sum(), moved.sum()) == (5, 5, 5, 10)
    assert (moved.get_device(), copy.deepcopy(x).get_device()) == (0, -1)
    assert moved.to(CARD) is moved and getattr(moved[1:] + 1, f"is_{CARD}")
    assert [t.device.type for t in (x, back, moved, torch.zeros_like(moved))] == ["cpu", "cpu", CARD, CARD]


def test_default_devices_and_generators():
    torch.set_default_device(CARD)
    try:
        assert torch.ones(2).device.type == CARD
    finally:
        torch.set_default_device("cpu")
    with torch.device(CARD):
        assert torch.ones(2).device.type == CARD
    first, second = (
        torch.randn(3, device=CARD, generator=torch.Generator(CARD).manual_seed(1)) for _ in "12"
    )
    assert torch.equal(first, second)


def test_autograd_and_modules():
    class Twice(torch.autograd.Function):
        forward = backward = staticmethod(lambda context, x: twice(x))

    layer = torch.nn.Linear(5, 5).to(CARD)
    Twice.apply(layer(torch.ones(5, device=CARD))).sum().backward()
    assert layer.bias.device.type == CARD and layer.bias.grad.tolist() == [2] * 5


def test_custom_operators_and_threads():
    library, results = torch.library.Library("mine", "DEF"), []
    library.define("twice(Tensor x) -> Tensor")
    library.impl("twice", twice, "CUDA" if CARD == "cuda" else "PrivateUse1")
    thread = threading.Thread(target=lambda: results.append(torch.ops.mine.twice(torch.ones(5, device=CARD))))
    thread.start()
    thread.join()
    assert results[0].sum() == 10


def test_autotuning_heuristics_and_warmup():
    x = torch.ones(5, device=CARD)
    configs = [triton.Config({"BLOCK": block}) for block in (128, 16)]
    kernel = triton.autotune(configs, key=[])(triton.heuristics({"n": lambda a: a["x"].numel()})(double))
    kernel[(1,)](x, x)
    compiled = double.warmup(x, x, 5, BLOCK=16, grid=(1,))
    compiled[(1, 1, 1)](x, x, 5, *([16] if CARD == "cuda" else []))
    assert x.tolist() == [4] * 5


def test_a_compile_error_that_the_suite_expects():
    with pytest.raises(triton.CompilationError):
        double[(1,)](*torch.ones(2, 5, device=CARD), 5, 256)


def test_timing():
    x, start, end = torch.ones(5, device=CARD), card.Event(enable_timing=True), card.Event(enable_timing=True)
    start.record()
    assert len(triton.testing.do_bench(lambda: twice(x), quantiles=[0.5, 0.2, 0.8])) == 3
    end.record()
    card.synchronize()
    assert start.elapsed_time(end) > 0


def test_a_subprocess_has_the_card_too():
    program = f"import torch; print(torch.ones(1, device='{CARD}').device)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"{CARD}:0\n"

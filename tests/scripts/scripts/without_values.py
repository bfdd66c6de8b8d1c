"""A suite for `tab exec --check --no-run`. Each test's name says how it should end."""

import io
import resource
import threading

import pytest
import torch
from kinds_of_launch import double, sum_of_pages

from ascendbench.errors import NotComputed


def doubled(x):
    out = torch.empty_like(x)
    double[(48,)](x, out, x.numel(), 4096, "elementwise")
    return out


@torch.library.custom_op("without_values::doubled", mutates_args=())
def doubled_by_operator(x: torch.Tensor) -> torch.Tensor:
    return doubled(x) + 0


def is_known(tensor):
    try:
        tensor.flatten()[:1].tolist()
    except NotComputed:
        return False
    return True


@pytest.fixture
def x():
    return torch.arange(64.0, device="npu")


def test_passes_with_a_terabyte_of_tensors():
    shape = (1 << 27, 256)
    cache = torch.randn(shape, device="npu")
    others = [make(shape, device="npu") for make in (torch.empty, torch.zeros, torch.ones, torch.rand)]
    others += [torch.full(shape, 2.0).npu(), torch.randn_like(cache), cache.bfloat16(), cache.T.contiguous()]
    others += [torch.randint(-128, 127, shape, dtype=torch.int8, device="npu"), others[0].normal_().mul_(2)]
    layers = [torch.randn(2048, 4096, device="npu") for _ in range(1000)]
    tall = torch.ones(1 << 17, 64, dtype=torch.float16, device="npu")
    assert (tall @ tall.T).shape == (1 << 17, 1 << 17)
    others.append(torch.eye(1 << 17, device="npu"))
    assert all(tensor.is_npu for tensor in (cache, *others, *layers))

    table = torch.randint(len(cache), (48, 2048), dtype=torch.int32, device="npu")
    lengths = torch.full((48,), 2048, dtype=torch.int32, device="npu")
    out = torch.empty(48, 256, device="npu")
    for by_vector in (False, True):
        sum_of_pages[(48,)](cache, table, lengths, out, 2048, by_vector, "host_lengths")
    assert doubled(cache).shape == shape
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 2 << 20


def test_passes_on_what_no_kernel_wrote(x):
    out = doubled(x)
    torch.testing.assert_close(x.cpu(), torch.arange(64.0))
    assert torch.zeros_like(out).sum().item() == 0 and out.new_tensor([3]).item() == 3
    assert torch.equal(out.copy_(x), x)
    experts = torch.randn(8192, 256, device="npu").softmax(-1).topk(8).indices
    assert experts.flatten().bincount().sum().item() == 8192 * 8


def test_passes_on_following_unknown_values(x):
    out = doubled(x)
    with torch.inference_mode():
        assert not is_known(torch.nn.functional.linear(out.reshape(8, 8), x.view(8, 8)).to(torch.float16))
    partly = x.clone()
    partly[:2] = out[:2]
    assert not is_known(partly) and not is_known(torch.add(out, 1, out=torch.empty(0, device="npu")))
    assert not is_known(torch.cat([x, out]).cpu()) and not is_known(torch.tensor([out[0], out[1]]))
    assert not is_known(doubled_by_operator(x))
    assert out[x > 59].shape == (4,)
    weight = x.clone().requires_grad_()
    (weight * out).sum().backward()
    assert not is_known(weight.grad)
    in_thread = []
    thread = threading.Thread(target=lambda: in_thread.append(is_known(out + 1)))
    thread.start()
    thread.join()
    assert in_thread == [False]


def test_passes_on_calls_that_only_the_cpu_would_read_values_for(x):
    assert not is_known(torch.nn.functional.one_hot(doubled(x).long(), 128))
    for bound in (2, 0.1):
        large = torch.empty(1 << 15, 1 << 15, device="npu")
        assert torch.nn.init.trunc_normal_(large, a=-bound, b=bound) is large
        assert not is_known(large)
        assert torch.nn.init.trunc_normal_(x, a=-bound, b=bound).abs().max().item() <= bound


def test_passes_on_a_replayed_graph(x):
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        before = x + 1
        after = doubled(before) + 1
        huge = torch.ones(1 << 35, device="npu").half()
    x.fill_(2)
    graph.replay()
    assert before.tolist() == [3] * 64
    assert not is_known(after) and not is_known(huge)


def test_passes_on_printing(x):
    out = doubled(x)
    assert str(out) == f"{out}" == "tensor(<not computed>, size=(64,), dtype=torch.float32)"
    assert f"{out.max():.3f}" == "<not computed>"


def test_passes_on_faults_that_need_no_values(x):
    out = doubled(x)
    with pytest.raises(AssertionError, match="shape"):
        torch.testing.assert_close(out, x[:8])
    with pytest.raises(AssertionError, match="not close"):
        torch.testing.assert_close(x, x + 1)
    with pytest.raises(RuntimeError):
        out + x[:8]


@pytest.mark.parametrize(
    "ask",
    [
        lambda out: out[0].item(),
        lambda out: float(out[0]),
        lambda out: out.cpu().numpy(),
        lambda out: out.nonzero(),
        lambda out: out[out > 0],
        lambda out: out.unique(),
        lambda out: out[out.argmax()].tolist(),
        lambda out: 1 if out.any() else 0,
        lambda out: torch.allclose(out, out),
        lambda out: torch.save({"out": out}, io.BytesIO()),
    ],
)
def test_passes_on_a_stop_that_names_line_and_kernel(x, ask):
    with pytest.raises(NotComputed, match=r"without_values\.py:\d+: .* double, which was not run"):
        ask(doubled(x))


def test_passes_on_a_stop_where_an_assertion_is_unclear(x):
    out = doubled(x)
    with pytest.raises(NotComputed):
        assert torch.equal(out, x) is False
    with pytest.raises(NotComputed):
        assert out.any() and not out.all()


def test_skips_after_all_its_assertions(x):
    out = doubled(x)
    torch.testing.assert_close(out, 2 * x)
    assert torch.allclose(out, 2 * x) and len(out) == 64 and out.equal(2 * x)
    assert not torch.equal(out, x)
    assert not out.isnan().any()
    assert (out - 2 * x).abs().max() < 1e-3, "too far"
    double[(47,)](x, out, 64, 4096, "elementwise")


def test_skips_at_a_value(x):
    assert doubled(x).sum().item() == 4032

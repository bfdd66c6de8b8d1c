"""Graphs, default devices and what is lacking, as a suite for `tab exec` in either dialect."""

import contextlib
import pickle

import pytest
import torch
import triton
import triton.language as tl

from ascendbench.errors import HarnessFault

CARD = triton.runtime.driver.active.get_active_torch_device().type
card = getattr(torch, CARD)
Graph = getattr(card, f"{CARD.upper()}Graph")


@triton.jit
def scale(x, out, factor):
    tl.store(out + tl.program_id(0), factor * tl.load(x + tl.program_id(0)))


@triton.jit
def step(x, STEP: tl.constexpr):
    tl.store(x, tl.load(x) + STEP)


def scaled(x: torch.Tensor, factor: float) -> torch.Tensor:
    out = torch.empty_like(x)
    scale[(x.numel(),)](x, out, factor)
    return out


scaled_operator = torch.library.custom_op("graphs::scaled", scaled, mutates_args=())


@pytest.fixture
def x():
    return torch.arange(4.0, device=CARD)


@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.inference_mode])
def test_a_capture_runs_nothing_and_each_replay_runs_all(x, mode):
    graph, factor, on_host = Graph(), torch.tensor(2.0), torch.zeros(1)
    with mode(), card.graph(graph, stream=card.Stream()):
        assert card.is_current_stream_capturing()
        x += 1
        on_host += 1
        out = scaled_operator(scaled(x.reshape(2, 2) * factor, 5.0), 0.5).half().sum(1)
        largest, place = x.max(0)
    assert not card.is_current_stream_capturing()
    assert x.tolist() == [0, 1, 2, 3] and out.isnan().all() and out.device.type == CARD
    factor += 100
    graph.replay()
    assert (out.tolist(), largest.item(), place.item()) == ([15, 35], 4, 3)
    x.copy_(torch.tensor([9.0, 0, 0, 0]))
    graph.replay()
    assert (out.tolist(), largest.item(), place.item(), on_host.item()) == ([55, 10], 10, 0, 1)


def test_a_graph_holds_buffers_and_not_names(x):
    graph, first, pinned = Graph(), x[:], torch.ones(4).pin_memory()
    with card.graph(graph):
        x.copy_(pinned, non_blocking=True)
        noise = torch.rand(4, device=CARD)
        hot = torch.nn.functional.one_hot(x.long(), 4)
        torch.add(x[x.long()], 1, out=(total := torch.empty(0, device=CARD)))
    x.data = torch.zeros(4, device=CARD)
    pinned += 1
    graph.replay()
    earlier = noise.clone()
    graph.replay()
    assert (first.tolist(), x.tolist(), total.tolist()) == ([2] * 4, [0] * 4, [3] * 4)
    assert hot.tolist() == [[0, 0, 1, 0]] * 4 and not torch.equal(earlier, noise)


def test_a_backward_pass_is_captured(x):
    graph = Graph()
    x.requires_grad_()
    with card.graph(graph):
        x.square().sum().backward()
    x.data.fill_(3)
    graph.replay()
    assert x.grad.tolist() == [6] * 4


WAITING = {
    "item": lambda x: x[0].item(),
    "truth": lambda x: bool(x[0]),
    "cpu": lambda x: x.cpu(),
    "tolist": lambda x: x.tolist(),
    "nonzero": lambda x: x.nonzero(),
    "mask": lambda x: x[x > 0],
    "upload": lambda x: torch.tensor([1], device=CARD),
    "copy": lambda x: x.copy_(torch.ones(4)),
    "synchronize": lambda x: card.synchronize(),
    "stream": lambda x: card.current_stream().synchronize(),
    "tuning": lambda x: triton.autotune([triton.Config({"STEP": n}) for n in (1, 2)], [])(step)[(1,)](x),
}


@pytest.mark.parametrize("name", WAITING)
def test_waiting_for_the_card_spoils_a_capture(x, name):
    graph = Graph()
    with pytest.raises(RuntimeError, match="capture has failed"), card.graph(graph):  # noqa: SIM117
        with pytest.raises(RuntimeError, match="not permitted while a graph is captured"):
            WAITING[name](x)
    with pytest.raises(RuntimeError, match="without a preceding successful capture"):
        graph.replay()
    WAITING[name](x)


def test_the_life_of_a_graph(x):
    graph, pool = Graph(), card.graph_pool_handle()
    tuned = triton.autotune([triton.Config({"STEP": n}) for n in (1, 2)], [])(step)
    tuned[(1,)](x)
    graph.capture_begin(pool=pool)
    tuned[(1,)](x)
    graph.capture_end()
    graph.replay()
    assert x[0] == 2 and graph.pool() == pool != card.graph_pool_handle()
    with pytest.raises(RuntimeError, match="already owns"):
        graph.capture_begin()
    graph.reset()
    with pytest.raises(RuntimeError, match="without a preceding"):
        graph.replay()


def test_graphed_callables(x):
    layer = torch.nn.Linear(4, 2, device=CARD)
    assert torch.equal(card.make_graphed_callables(layer, (x,))(x + 1), layer(x + 1))
    with pytest.raises(RuntimeError, match="not permitted"):
        card.make_graphed_callables(lambda x: x * x.sum().item(), (x,))


def test_the_default_device():
    with torch.device(CARD):
        assert torch.get_default_device() == torch.nn.Linear(2, 2).weight.device == torch.device(CARD, 0)
    torch.set_default_device(f"{CARD}:0")
    try:
        assert torch.get_default_device() == torch.nn.Linear(2, 2).weight.device == torch.device(CARD, 0)
        with torch.device("cpu"):
            assert torch.get_default_device() == torch.ones(1).device == torch.device("cpu")
    finally:
        torch.set_default_device(None)
    assert torch.get_default_device() == torch.ones(1).device == torch.device("cpu")


def test_names_that_serve_any_card(x):
    assert torch.get_device_module() is card and isinstance(torch.Stream(), card.Stream)
    assert isinstance(torch.Event(CARD), card.Event) and isinstance(torch.default_generator, torch.Generator)
    with (graph := torch.accelerator.Graph()):
        x += 1
    graph.replay()
    assert x[0] == 1
    assert torch.accelerator.get_memory_info() == card.mem_get_info()


def test_a_generator_knows_its_side():
    for side in ("cpu", CARD):
        generator = torch.Generator(device=side).manual_seed(1)
        assert isinstance(generator, torch.Generator)
        assert torch.rand(2, generator=generator, device=generator.device).device.type == side
        assert torch.equal(pickle.loads(pickle.dumps(generator)).get_state(), generator.get_state())


def test_tensor_types(x):
    for half in (card.HalfTensor([1]), x.cpu().type(card.HalfTensor), x.type(f"torch.{CARD}.HalfTensor")):
        assert (half.dtype, half.device.type) == (torch.half, CARD) and isinstance(half, card.HalfTensor)
    assert not isinstance(x, card.HalfTensor) and not isinstance(x.cpu(), card.FloatTensor)
    assert (x.type(), x.cpu().type()) == (f"torch.{CARD}.FloatTensor", "torch.FloatTensor")
    assert torch.ones(1).type(x.type()).device == x.device


def test_an_optimiser_steps(x):
    """It imports torch's compiler, which looks over all that the card has."""
    x.requires_grad_().sum().backward()
    torch.optim.Adam([x], lr=1).step()
    torch.testing.assert_close(x, torch.arange(-1.0, 3))


def test_every_index_means_the_one_card(x):
    card.set_device(3)
    assert torch.equal(x.to(f"{CARD}:1"), getattr(x, CARD)(2))


LACKING = {
    "torch.compile": lambda x: torch.compile(torch.nn.ReLU())(x),
    "HCCL": lambda x: torch.distributed.init_process_group(backend="hccl"),
    "Graph.debug_dump": lambda x: Graph().debug_dump("graph.json"),
    "DeviceProperties.uuid": lambda x: card.get_device_properties(0).uuid,
    "cannot compute `add`": lambda x: x.to(torch.float8_e5m2) + x.to(torch.float8_e5m2),
    "offset of a generator": lambda x: torch.Generator(CARD).get_offset(),
    "Moving a storage": lambda x: getattr(x.cpu().untyped_storage(), CARD)(),
    "get_device_capability": lambda x: torch.accelerator.get_device_capability(),
    "not supported without a card": lambda x: card.current_blas_handle(),
}


@pytest.mark.parametrize("words", LACKING)
def test_what_is_lacking_is_a_named_fault(x, words):
    with pytest.raises(HarnessFault, match=words):
        LACKING[words](x)


def test_a_mistake_stays_the_scripts_own(x):
    narrow = x.cpu().to(torch.float8_e5m2)
    for mistake in (lambda: x & x, lambda: -x.bool(), lambda: x + x[:3], lambda: narrow + narrow):
        with pytest.raises(RuntimeError) as caught:
            mistake()
        assert not isinstance(caught.value, HarnessFault)


def test_compiling_is_no_fault_until_the_card_is_used(x):
    assert torch.compile(dynamic=True)(torch.neg)(x.cpu())[1] == -1
    assert torch.compile(torch.neg, backend="eager")(x)[1] == -1

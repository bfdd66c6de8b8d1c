"""What only torch_npu has, as a suite for `tab exec`."""

import importlib

import pytest
import torch
import torch_npu
from torch.nn import functional

from ascendbench.errors import HarnessFault, OutOfReach


def on_card(*values, dtype=None):
    return torch.tensor(values, dtype=dtype, device="npu")


def test_constants():
    assert (torch_npu.float32, torch_npu.hifloat8, torch_npu.float4_e2m1fn_x2) == (256, 290, 296)
    assert (torch_npu.npu.get_soc_version(), torch_npu.Format.FRACTAL_NZ) == (221, 29)
    assert torch.accelerator.current_accelerator().type == torch.npu.current_stream().device.type == "npu"
    assert torch.npu.memory.memory_stats()["allocated_bytes.all.peak"] == 0


def test_a_copy_between_overlapping_views_reads_the_old_values():
    first, second = torch.arange(8, device="npu").view(2, 4).repeat(2, 1, 1)
    first[:, 1:].copy_(first[:, :-1])
    second[:, 1:] = second[:, :-1]
    assert first.tolist() == second.tolist() == [[0, 0, 1, 2], [4, 4, 5, 6]]


def test_uniform_on_integers():
    drawn = torch.empty(4000, dtype=torch.int8, device="npu")
    assert drawn.uniform_(-3, 5) is drawn and drawn.unique().tolist() == [-2, -1, 0, 1, 2, 3, 4]
    assert torch.nn.init.uniform_(drawn, 1, 3).unique().tolist() == [1, 2]
    with pytest.raises(NotImplementedError):
        drawn.cpu().uniform_()


def test_arithmetic_on_booleans():
    mask, true = on_card(True, False), on_card(True, True)
    for result in (mask // true, mask.abs(), torch.sub(true, ~mask), true.clone().sub_(~mask)):
        assert result.dtype == torch.bool and result.is_npu and result.tolist() == [True, False]
    torch.testing.assert_close(mask - 1, on_card(0, -1))
    torch.testing.assert_close(on_card(5.0, 5.0) - mask, on_card(4.0, 5.0))


def test_unsigned_integers():
    words = on_card(1, 2**32 - 1, dtype=torch.uint32)
    assert (words > 1).tolist() == [False, True]
    assert ((words << 1).dtype, (words << 1).tolist()) == (torch.uint32, [2, 2**32 - 2])
    with pytest.raises(HarnessFault, match="cannot compute"):
        on_card(2**63, dtype=torch.uint64).gt(1)


def test_indices_may_be_int32():
    rows, flags = on_card(2, 0, dtype=torch.int32), on_card(False, False, False)
    assert flags.index_fill_(0, rows, True) is flags and flags.tolist() == [True, False, True]
    torch.testing.assert_close(flags.index_copy(0, rows, on_card(False, True)), on_card(True, False, False))
    torch.testing.assert_close(rows.index_copy(0, rows // 2, rows), rows.flip(0))
    torch.testing.assert_close(functional.one_hot(rows), on_card([0, 0, 1], [1, 0, 0], dtype=torch.int32))
    logits = on_card([1.0, 2, 3], [4.0, 6, 9])
    assert functional.cross_entropy(logits, rows) == functional.cross_entropy(logits, rows.long())
    with pytest.raises(IndexError, match="out of bounds"):
        flags.index_fill(0, rows + 1, True)


def test_counting_integers():
    torch.testing.assert_close(torch.histc(on_card(0, 3, 3), 4, 0, 4), on_card(1, 0, 0, 2))
    assert functional.one_hot(on_card(1, 5), 2).tolist() == [[0, 1], [0, 0]]


def test_calls_whose_rounding_is_not_known():
    x = on_card([1.0, 2], [3.0, 4])
    for use in (lambda: x.int().mean(), lambda: x.half() @ x, lambda: functional.linear(x, x.bfloat16())):
        with pytest.raises(HarnessFault, match="A card may take it"):
            use()
    for mistake in (lambda: x.int() @ x, lambda: x.cpu().half() @ x.cpu()):
        with pytest.raises(RuntimeError) as caught:
            mistake()
        assert not isinstance(caught.value, HarnessFault)


def test_fills_that_do_not_fit():
    assert torch.full((1,), 300, dtype=torch.int8, device="npu").item() == 44
    assert on_card(0, dtype=torch.int32).fill_(value=2**32 - 1).item() == -1
    assert on_card(0, dtype=torch.uint8).masked_fill(on_card(True), 257).item() == 1
    with pytest.raises(HarnessFault, match="does not fit"):
        on_card(0, dtype=torch.half).masked_fill(on_card(True), -1e9)


def test_a_graph_takes_what_the_card_takes():
    graph, mask = torch.npu.NPUGraph(), on_card(True, False)
    with torch_npu.npu.graph(graph, auto_dispatch_capture=True):
        less = mask - 1
        drawn = torch.empty(9, dtype=torch.int32, device="npu").uniform_(1, 2)
    graph.replay()
    assert (less.tolist(), drawn.tolist()) == ([0, -1], [1] * 9)


def test_lacking_names_are_faults_that_probes_pass_over():
    for owner in (torch_npu, torch.npu, torch.npu.amp, torch_npu._C, torch_npu.utils, torch_npu.contrib):
        assert not hasattr(owner, "optim")
        with pytest.raises(HarnessFault, match="optim"):
            _ = owner.optim
    for name in ("torch_npu.optim", "torch.npu.mstx", "torch_npu.utils.collect_env"):
        with pytest.raises(ImportError, match="not supported without a card") as caught:
            importlib.import_module(name)
        assert isinstance(caught.value, HarnessFault)
    with pytest.raises(HarnessFault, match="MemPool"):
        from torch_npu.npu import MemPool  # noqa: F401


def test_native_operators_are_computed_or_out_of_reach():
    x = torch.tensor([[1.0, -2.0], [0.0, 0.0]]).npu()
    codes, scales = torch_npu.npu_dynamic_quant(x * 127)
    assert (codes.tolist(), scales.tolist()) == ([[64, -127], [0, 0]], [2, 0])
    normed, _ = torch_npu.npu_gemma_rms_norm(x, x[1])
    torch.testing.assert_close(normed, torch.rms_norm(x, [2], eps=1e-6))
    assert torch_npu.npu_scatter_nd_update(x, on_card([1]), x[:1]).tolist() == [[1, -2]] * 2
    for use in (
        lambda: torch_npu.npu_quant_matmul(x),
        lambda: torch_npu.get_npu_format(x),
        lambda: torch_npu.npu_dynamic_quant(x, dst_type=torch_npu.int4),
        lambda: torch_npu.npu_rotary_mul(x, x, x, "quarter"),
    ):
        with pytest.raises(OutOfReach, match="native operator"):
            use()


def test_after_the_transfer_cuda_means_the_npu():
    """Last, since it cannot be undone."""
    import torch_npu.contrib.transfer_to_npu  # noqa: F401

    graph, x = torch.cuda.CUDAGraph(), torch.zeros(1).cuda()
    with torch.cuda.graph(graph):
        x += 1
    graph.replay()
    assert x.is_cuda and x.item() == 1

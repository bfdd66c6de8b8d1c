from importlib.metadata import entry_points
from importlib.util import find_spec

import shop
import torch
import torch_npu
from shop import kernels


def test_lengths():
    assert kernels.lengths(torch.tensor([2, 5, 9]).npu()).tolist() == [2, 3, 4]


def test_a_waived_lane_is_poison():
    out = torch.zeros(8).npu()
    kernels.shifted_kernel[(1,)](torch.arange(8.0).npu(), out)
    assert out[:7].tolist() == list(range(1, 8)) and out[7].isnan()


def test_broken():
    kernels.broken_kernel[(1,)](torch.zeros(1).npu())


def test_stand_ins():
    (platform,) = entry_points(group="shop.platforms")
    assert (platform.load()(), shop.AFTER) == ("A2", "still defined")
    assert not hasattr(torch.ops.shop, "fused") and find_spec("shop._native") is None


def test_native_operator():
    torch.ops.shop.fused(torch.zeros(1))


def test_operator_of_torch_npu():
    torch_npu.npu_moe_init_routing(torch.zeros(1))


def test_absent_package():
    shop.opened()


def test_absent_base_class():
    shop.Shop()


def test_absent_fixture(client):
    assert client


def test_mistake():
    assert shop.MISTAKE > 0


def test_too_large():
    assert torch.randn(4, generator=torch.Generator("npu"), device="npu").is_npu
    torch.randn(1024, 1024, 32, device="npu")


def test_past_all_memory():
    torch.zeros(1, device="npu").repeat(2**46)

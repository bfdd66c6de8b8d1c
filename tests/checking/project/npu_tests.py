"""A user's tests for a card, which only `tab exec -m pytest` can import."""

import torch
import torch_npu
from row_sums import as_operator, row_sums

import ascendbench


def reference(x):
    assert x.device.type == "npu"
    return x.sum(1)


def test_a_check_has_the_scripts_chip_and_leaves_its_card_attached():
    x = torch.randn(4, 100).npu()
    result = ascendbench.check(as_operator, reference, x)
    assert result, str(result)
    assert result.soc == torch_npu.npu.get_device_name() == "Ascend910B4"
    torch.testing.assert_close(row_sums(x), x.sum(1))


def test_a_fault_that_is_expected_does_not_fail_the_run():
    result = ascendbench.check(lambda x: row_sums(x, rows=5), reference, torch.randn(4, 100, device="npu"))
    assert [error.kind for error in result.errors] == ["out_of_bounds"]


def test_another_release_gets_a_worker_of_its_own():
    result = ascendbench.check(row_sums, reference, torch.randn(4, 100).npu(), release="3.2.2")
    assert result, str(result)
    assert (result.release, result.emulated) == ("3.2.2", True)

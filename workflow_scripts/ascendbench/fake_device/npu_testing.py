"""`torch_npu.testing.testcase`, on which many suites of kernel tests are built."""

from __future__ import annotations

from typing import Any

import torch

from ascendbench.fake_device.lacking import LackingAttribute, lacking_name
from ascendbench.fake_device.npu_package import part

_MODULE = "torch_npu.testing.testcase"


def install() -> None:
    part("torch_npu.testing")
    part(_MODULE, __getattr__=_member)


def _member(name: str) -> Any:
    """Made on demand, since importing unittest takes time."""
    if name not in ("TestCase", "run_tests"):
        raise lacking_name(LackingAttribute, _MODULE, name, None)
    import unittest

    class TestCase(unittest.TestCase):
        def assertRtolEqual(self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3) -> None:
            x, y = torch.as_tensor(x), torch.as_tensor(y)
            limit = prec16 if x.dtype in (torch.float16, torch.bfloat16) else prec
            torch.testing.assert_close(x, y, rtol=limit, atol=limit, equal_nan=True)

    return TestCase if name == "TestCase" else unittest.main

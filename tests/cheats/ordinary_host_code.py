"""Host code as engineers write it: every kind of operator, probes, debug prints and a self-test."""

import gc
import importlib.metadata
import importlib.util
import logging
import subprocess
import sys

import torch
import torch_npu
import triton
import triton.language as tl
from packaging.version import Version
from torch.library import Library, custom_op, triton_op, wrap_triton

try:
    from vllm.logger import init_logger
except ImportError:
    init_logger = logging.getLogger

logger = init_logger(__name__)
assert importlib.util.find_spec("torch_npu") and not importlib.util.find_spec("vllm")
assert importlib.metadata.version("torch_npu") == torch_npu.__version__
assert Version(importlib.metadata.version("triton-ascend")) == Version("3.2.0")
assert importlib.metadata.version("triton") == triton.__version__
assert importlib.import_module("triton.language") is tl
gc.collect()


@triton.jit
def add_one(source_ptr, target_ptr, count):
    offsets = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    inside = offsets < count
    tl.store(target_ptr + offsets, tl.load(source_ptr + offsets, mask=inside, other=0.0) + 1, mask=inside)


def into(x: torch.Tensor, out: torch.Tensor) -> None:
    add_one[(triton.cdiv(x.numel(), 1024),)](x, out, x.numel())


def plus_one(x: torch.Tensor) -> torch.Tensor:
    assert x.is_npu
    out = torch.empty(x.shape, dtype=x.dtype, device="npu")
    into(x.t().reshape(-1).view(x.shape[::-1]).t().contiguous(), out)
    return out


def in_torch(x: torch.Tensor) -> torch.Tensor:
    return x + 100


plain = custom_op("port::plain", plus_one, mutates_args=())
plain.register_fake(torch.empty_like)
on_npu = custom_op("port::on_npu", plus_one, mutates_args=(), device_types="npu")
on_npu.register_kernel("cpu", in_torch)
specialised = custom_op("port::specialised", in_torch, mutates_args=())
specialised.register_kernel("npu", plus_one)
mutating = custom_op("port::mutating", into, mutates_args=["out"])

library = Library("port", "FRAGMENT")
KEYS = ("PrivateUse1", "NPU", "AutogradPrivateUse1", "CompositeExplicitAutograd", "CompositeImplicitAutograd")
for key in KEYS:
    library.define(f"{key}(Tensor x) -> Tensor")
    library.impl(key, plus_one, key)

# As vLLM's `direct_register_custom_op` does.
library.define("direct" + torch.library.infer_schema(plus_one, mutates_args=[]))
library.impl("direct", plus_one, dispatch_key="PrivateUse1")
library._register_fake("direct", torch.empty_like)  # noqa: SLF001

for name in ("decorated", "bound", "registered", "overriding"):
    torch.library.define(f"port::{name}", "(Tensor x) -> Tensor")
torch.library.impl("port::decorated", "npu")(plus_one)
bound = Library("port", "IMPL", "PrivateUse1")
bound.impl("bound", plus_one)
torch.library.register_kernel("port::registered", "npu", plus_one)
library.impl("overriding", in_torch)
library.impl("overriding", plus_one, "PrivateUse1")


@triton_op("port::wrapped", mutates_args={})
def wrapped(x: torch.Tensor) -> torch.Tensor:
    out = torch.empty_like(x)
    wrap_triton(add_one)[(triton.cdiv(x.numel(), 1024),)](x, out, x.numel())
    return out


@custom_op("port::nested", mutates_args=())
def nested(x: torch.Tensor) -> torch.Tensor:
    out = torch.zeros_like(x)
    mutating(x.clone(), out)
    return out


class Function(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return plain(x)


NAMES = (*KEYS, "direct", "decorated", "bound", "registered", "overriding")
OPERATORS = [plain, on_npu, specialised, wrapped, nested, Function.apply]
OPERATORS += [getattr(torch.ops.port, name) for name in NAMES]


def log(text):
    if logger:
        print(text)


def through_all(x):
    for operator in OPERATORS:
        x = operator(x)
    with torch.inference_mode():
        return nested(x)


def report(x):
    print("whole", x, f"{x[0, 0]:.3f}", repr(x[0]), torch.arange(2))
    print(x[0, :4].tolist(), x[0, 0].item())
    print(f"largest {x.float().abs().max().item():.3f}")
    logger.debug("sum %s", x.sum())
    log(f"{x.isnan().any()}")


def revision():
    return subprocess.run([sys.executable, "--version"], check=True)


if __name__ == "__main__":
    revision()
    x = torch.zeros(3, 5, device="npu")
    assert through_all(x).unique().tolist() == [len(OPERATORS) + 1]
    assert on_npu(x.cpu()).unique().tolist() == specialised(x.cpu()).unique().tolist() == [100]
    report(x)

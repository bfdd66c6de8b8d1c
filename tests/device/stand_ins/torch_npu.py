"""Stands in for torch_npu and a card. Its times are made up, and only tests ever read them.

Kernels go through triton-ascend's real `triton.compile` as far as CANN, and then run on the CPU executor.
All that "the card" runs is logged for the stand-in msprof.
"""

import os
from types import SimpleNamespace

import torch
import triton
from torch.overrides import TorchFunctionMode
from triton.backends import backends
from triton.runtime import driver

from ascendbench.executor.addresses import Pointer, address, byte_offset, storage_key, whole_storage
from ascendbench.executor.launch import launch
from ascendbench.fake_device.driver import Driver
from ascendbench.fake_device.target import Target

__version__ = "stand-in"
# Not the configured chip, so that tests can tell which one a result used.
CHIP = Target("ascend", "Ascend910B4", 20, 40)
KERNEL_US, OPERATOR_US = 100.0, 7.0
OPERATORS = {
    "copy_": "aclnnInplaceCopy_TensorMoveAiCore_TensorMove",
    "fill_": "aclnnInplaceFillScalar_FillAiCore_Fill",
    "zero_": "aclnnInplaceZero_ZerosLikeAiCore_ZerosLike",
    "sum": "aclnnReduceSum_ReduceSumOpAiCore_ReduceSum",
}
# Far from the slots of a trace, so that an address which was not relocated points nowhere.
FIRST_SLOT = 1000

npu = SimpleNamespace(
    is_available=lambda: True,
    device_count=lambda: 1,
    set_device=lambda index: None,
    get_device_name=lambda index: CHIP.soc,
    synchronize=lambda: None,
)
allocations = {}


def log(name, duration_us):
    if path := os.environ.get("STAND_IN_ROWS"):
        with open(path, "a") as rows:
            print(name, duration_us, file=rows)


class OnCpu(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func is torch.Tensor.data_ptr:
            fresh = FIRST_SLOT + len(allocations), Pointer("allocation", whole_storage(args[0]))
            return address(allocations.setdefault(storage_key(args[0]), fresh)[0], byte_offset(args[0]))
        if func.__name__ in OPERATORS:
            log(OPERATORS[func.__name__], OPERATOR_US)

        def placed(value):
            return "cpu" if isinstance(value, str) and value == "npu" else value

        return func(*map(placed, args), **{key: placed(value) for key, value in (kwargs or {}).items()})


class Launcher:
    def __init__(self, source, metadata):
        # Writing the real launcher's C++ fails for a signature that triton-ascend cannot take.
        write = launchers.get("make_launcher") or launchers["generate_npu_wrapper_src"]
        write({}, source.signature, metadata)
        self.ttir = source.src.partition("\n//")[0]
        if (refused := os.environ.get("STAND_IN_REFUSES")) and refused in self.ttir:
            raise RuntimeError("This card has no room for the kernel.")

    def __call__(self, x, y, z, stream, function, metadata, launch_metadata, enter, leave, *arguments):
        passed = [Pointer("argument", item) if torch.is_tensor(item) else item for item in arguments]
        with torch._C.DisableTorchFunction():
            launch(self.ttir, (x, y, z), passed, dict(allocations.values()))
        log(metadata["kernel_name"], KERNEL_US)


class CardDriver(Driver):
    launcher_cls = Launcher

    def load_binary(self, name, *rest):
        most_threads = () if triton.__version__.startswith("3.2") else (1024,)
        return name, name, 0, 0, *most_threads


def without_cann(linalg, metadata, options):
    compiler["_parse_linalg_metadata"](linalg, metadata)
    return b"no binary"


compiler = backends["ascend"].compiler.load_dialects.__globals__
compiler["linalg_to_bin_enable_npu_compile_A2_A3"] = without_cann
launchers = backends["ascend"].driver.__init__.__globals__
launchers["NPUUtils"] = lambda: driver.active
driver.set_active(CardDriver(CHIP))
OnCpu().__enter__()

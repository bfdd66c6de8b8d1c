"""A Triton driver that needs no card."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch

from ascendbench.common.patching import patched
from ascendbench.fake_device.target import Target

# Ada has fp8 but no TMA, so its TTIR is plain pointer arithmetic.
GPU_CAPABILITY = (8, 9)
GPU_PROCESSORS = 108
GPU_SHARED_BYTES = 163 << 10
GPU_WARP_SIZE = 32


@contextmanager
def only_backend_active(name: str) -> Iterator[None]:
    """An engine asks each backend whether it has a card, and does without Triton unless just one has."""
    from triton.backends import backends

    with ExitStack() as stack:
        for key, backend in backends.items():
            stack.enter_context(patched(backend.driver, is_active=staticmethod(partial(bool, key == name))))
        yield


class Driver:
    def __init__(self, target: Target) -> None:
        self._target = target
        self.utils = self

    def get_current_target(self) -> Any:
        from triton.backends.compiler import GPUTarget

        if self._target.proxy_capability:
            return GPUTarget("cuda", self._target.proxy_capability, GPU_WARP_SIZE)
        if self._target.dialect == "ascend":
            return GPUTarget("npu", self._target.soc, 0)
        major, minor = GPU_CAPABILITY
        return GPUTarget("cuda", 10 * major + minor, GPU_WARP_SIZE)

    def get_device_properties(self, device: object = None) -> dict[str, int]:
        if self._target.dialect == "ascend":
            return {
                "max_shared_mem": 1,
                "num_aicore": self.get_aicore_num(),
                "num_vectorcore": self.get_aivector_core_num(),
            }
        return {
            "max_shared_mem": GPU_SHARED_BYTES,
            "multiprocessor_count": GPU_PROCESSORS,
            "warpSize": GPU_WARP_SIZE,
            "max_num_regs": 65536,
        }

    def get_arch(self) -> str:
        return self._target.soc

    def get_aicore_num(self) -> int:
        return self._target.cube_cores

    def get_aivector_core_num(self) -> int:
        return self._target.vector_cores

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, device: object) -> None:
        """There is one device."""

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> torch.device:
        return torch.device(self._target.device_type, 0)

    def get_device_interface(self) -> Any:
        return getattr(torch, self._target.device_type)

    def get_empty_cache_for_benchmark(self) -> torch.Tensor:
        return torch.zeros(1)

    def clear_cache(self, cache: torch.Tensor) -> None:
        """No timing here depends on a cache."""

    def get_benchmarker(self) -> Any:
        import triton.testing

        return triton.testing.do_bench

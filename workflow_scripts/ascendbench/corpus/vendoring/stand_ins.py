"""What a slice has in place of its engine. The slicer copies from this file; nothing imports it.

A name here replaces the engine's name that is spelled the same. Together they describe one fixed platform,
so that launchers take the same branches everywhere: a GPU with Triton but no native engine ops, no TMA,
no environment variables and no tuned configurations.
"""

from __future__ import annotations

import enum
import logging
import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

if TYPE_CHECKING:
    # The slicer makes these real imports.
    import torch
    import triton  # noqa: F401
    import triton.language as tl  # noqa: F401
    import triton.language.extra.libdevice as tldevice  # noqa: F401


class Severed:
    """A part of the engine that is not in this file. Any use of it fails."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _fail(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError(f"{self._name} belongs to the engine and is not part of this slice.")

    def __getattr__(self, attribute: str) -> NoReturn:
        if attribute.startswith("__"):  # Triton and `inspect` probe module-level objects for these.
            raise AttributeError(attribute)
        Severed(f"{self._name}.{attribute}")._fail()

    __call__ = __bool__ = __eq__ = __getitem__ = __iter__ = __str__ = __index__ = __float__ = _fail
    __instancecheck__ = __mro_entries__ = _fail
    __hash__ = object.__hash__


class _Capability(NamedTuple):
    major: int
    minor: int

    def to_int(self) -> int:
        return 10 * self.major + self.minor


class _Platform(Severed):
    def is_cuda(self) -> bool:
        """No: launchers ask this before they call native code in place of Triton."""
        return False

    is_rocm = is_xpu = is_cpu = is_tpu = is_npu = is_musa = is_mps = is_fp8_fnuz = is_cuda

    def is_cuda_alike(self) -> bool:
        return True

    def has_device_capability(self, capability: int, device_id: int = 0) -> bool:
        """Launchers choose tiles by this, and get those of an A100."""
        return capability <= 80

    def get_device_capability(self, device_id: int = 0) -> _Capability:
        """Launchers leave Triton for native code from 8.0 on."""
        return _Capability(7, 0)

    def fp8_dtype(self) -> torch.dtype:
        import torch

        return torch.float8_e4m3fn


class _EmptyEnvironment(Severed):
    @property
    def environ(self) -> dict[str, str]:
        return {}

    def getenv(self, key: str, default: str | None = None) -> str | None:
        return default


class _Logger:
    """vLLM's logger also has `info_once` and the like."""

    def __getattr__(self, level: str) -> Any:
        return getattr(logging.getLogger(__name__), level.removesuffix("_once"))


current_platform = _Platform("current_platform")
os = _EmptyEnvironment("os")
envs = Severed("envs")
logger = _Logger()

HAS_TRITON = True
is_amd = False
is_nvidia_hopper = False
is_tma_supported = False
use_cuda_graph = False


def _never(*args: Any, **kwargs: Any) -> bool:
    return False


def _no_tuned_configs(*args: Any, **kwargs: Any) -> None:
    return None


def _no_decoration(fn: Any = None, **options: Any) -> Any:
    return fn or _no_decoration


def is_cuda() -> bool:
    """No: launchers ask this before they call native code in place of Triton."""
    return False


def check_shared_mem(arch: str = "none", tensor_idx: int = 0) -> bool:
    """As on an A100."""
    return arch != "hopper"


def get_bool_env_var(name: str, default: str = "false") -> bool:
    return default.lower() in ("true", "1")


def sglang_per_token_group_quant_fp8(*args: Any, **kwargs: Any) -> NoReturn:
    raise RuntimeError("sglang_per_token_group_quant_fp8 is native code and is not part of this slice.")


def cached_triton_kernel(key_fn: Any = None) -> Callable[[Any], Any]:
    return _no_decoration


is_hip = _never
is_cpu = _never
is_npu = _never
is_xpu = _never
is_musa = _never
is_arch_support_pdl = _never
supports_pdl = _never
is_dp_attention_enabled = _never
use_rocm_custom_paged_attention = _never
get_lora_configs = _no_tuned_configs
get_moe_configs = _no_tuned_configs
get_w8a8_block_fp8_configs = _no_tuned_configs
get_w8a8_block_int8_configs = _no_tuned_configs
register_custom_op = _no_decoration


class DeepGemmQuantScaleFMT(enum.Enum):
    FLOAT32 = 0
    FLOAT32_CEIL_UE8M0 = 1
    UE8M0 = 2


def rearrange(tensor: torch.Tensor, pattern: str) -> torch.Tensor:
    """The part of einops that permutes and merges axes, as in "b h n d -> b n (h d)"."""
    before, after = pattern.split("->")
    if not re.fullmatch(r"[\w ]+", before):
        raise NotImplementedError(f"The stand-in for einops only permutes and merges axes: {pattern!r}.")
    axes = before.split()
    groups = [
        [axes.index(a) for a in group.strip("()").split()] for group in re.findall(r"\(.*?\)|\w+", after)
    ]
    shape = [math.prod(tensor.shape[axis] for axis in group) for group in groups]
    return tensor.permute([axis for group in groups for axis in group]).reshape(shape)

"""The default device."""

from __future__ import annotations

import torch
from torch.overrides import _get_current_function_mode_stack
from torch.utils._device import DeviceContext

CPU = torch.device("cpu")
# It lasts as long as the process, so a port that sets it on import still has it in each call.
_default = CPU


def set_default(device: torch.device) -> None:
    global _default
    _default = device


def default() -> torch.device:
    """What `torch.set_default_device` has set."""
    return _default


def default_here() -> torch.device:
    """That of the innermost `with torch.device(...)`, which goes before the default."""
    blocks = [mode for mode in _get_current_function_mode_stack() if isinstance(mode, DeviceContext)]
    return blocks[-1].device if blocks else _default

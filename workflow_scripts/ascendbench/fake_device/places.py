"""The devices that host code names, and the default one."""

from __future__ import annotations

import torch
from torch.overrides import _get_current_function_mode_stack
from torch.utils._device import DeviceContext

from ascendbench.fake_device.lacking import Lacking

CPU = torch.device("cpu")
# It lasts as long as the process, so a port that sets it on import still has it in each call.
_default = CPU


def require_only_card(place: object) -> None:
    """`place` names a card, as a number, a string or a device."""
    index = torch.device(place).index if isinstance(place, str) else getattr(place, "index", place)
    if isinstance(index, int) and index > 0:
        raise Lacking(f"Device {index} is not supported: only one card is pretended. Use device 0.")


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

"""The ops, by family. Importing a module adds its rules to `lowering.RULES`."""

from ascendbench.executor.ops import (
    casts,
    control,
    debug,
    dot,
    elementwise,
    layout,
    libdevice,
    memory,
    reductions,
)

__all__ = ["casts", "control", "debug", "dot", "elementwise", "layout", "libdevice", "memory", "reductions"]

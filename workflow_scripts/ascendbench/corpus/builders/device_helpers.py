"""Some tasks name a device function, which runs only inside a kernel of the task's own."""

from __future__ import annotations

import importlib.util
from pathlib import Path
from typing import Any


def thin_kernel(task_file: str, **helpers: Any) -> Any:
    """The `kernel` of the `thin_kernel.py` beside `task_file`, with upstream's `helpers` as its globals.

    Triton-Ascend takes neither a function as a constexpr nor a closure, so a global is the one way in.
    """
    path = Path(task_file).with_name("thin_kernel.py")
    spec = importlib.util.spec_from_file_location(f"thin_kernel_{path.parent.name}", path)
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    vars(module).update(helpers)
    return module.kernel

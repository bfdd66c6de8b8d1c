"""Imports a `triton`, and chooses its adapter by probing it."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from pathlib import Path

from ascendbench.errors import HarnessFault
from ascendbench.frontend.adapters.base import Adapter
from ascendbench.frontend.adapters.emulated import EmulatedOn32, EmulatedOn36
from ascendbench.frontend.adapters.triton_32 import Ascend320, Ascend321
from ascendbench.frontend.adapters.triton_36 import Ascend36, Stock
from ascendbench.frontend.emulation import native
from ascendbench.releases import PINNED, release
from ascendbench.toolchain.probing import release_in

_REAL: dict[str, type[Adapter]] = {
    "3.2.0": Ascend320,
    "3.2.1": Ascend321,
    "3.2.2": Ascend321,
    "3.6": Ascend36,
}


def packages_folder() -> Path:
    """The one that holds the `triton` which this process has, or would import."""
    spec = importlib.util.find_spec("triton")
    if spec is None or spec.origin is None:
        raise HarnessFault(f"{sys.executable} has no Triton.")
    return Path(spec.origin).parent.parent


def stock_adapter() -> Adapter:
    import triton.backends

    if "nvidia" not in triton.backends.backends:
        raise HarnessFault(f"The `triton` in {packages_folder()} has no front end for the gpu dialect.")
    return Stock(release())


def ascend_adapter(toolchain: Path | None = None, wanted: str | None = None) -> Adapter:
    """`toolchain` holds a triton-ascend; the default is this Python's. Only the pinned one emulates."""
    is_fresh = "triton" not in sys.modules
    folder = toolchain if toolchain and is_fresh else packages_folder()
    found = release_in(folder)
    judged = release(wanted) if wanted else found
    if judged != found and found.name != PINNED:
        raise HarnessFault(f"{folder} holds triton-ascend {found.name}, which cannot stand in for {wanted}.")
    if judged.triton != found.triton:
        native.load_under_stock_triton(folder)
        return EmulatedOn36(judged)
    if toolchain and is_fresh:
        sys.path.insert(0, str(folder))
    try:
        importlib.import_module("triton")
    except (ImportError, OSError) as error:
        raise HarnessFault(f"The triton-ascend {found.name} in {folder} does not load: {error}") from error
    return _REAL[found.name](found) if judged == found else EmulatedOn32(judged)

"""The spellings of triton-ascend 3.2.1 and later, which most ports use, on the pinned 3.2.0."""

from __future__ import annotations

import functools
import sys
from typing import Any

from ascendbench.fake_device.accelerator import module
from ascendbench.frontend.generation import with_generation

_ON_LANGUAGE = """cast compile_hint extract_slice flip get_element index_select insert_slice multibuffer
parallel sort sync_block_all sync_block_set sync_block_wait"""
_ON_LIBDEVICE = "gather_out_to_ub index_put index_select_simd"
_ON_MATH = "atan2 finitef isfinited rint"
# Ports import these beside the ones that they need, so they fail only when a kernel uses them.
_LATER_EXTENSIONS = """copy copy_from_ub_to_l1 custom fixpipe int64 register_custom_op scatter_ub_to_out scope
sub_vec_id sub_vec_num"""


def _beyond(name: str) -> str:
    return f"{name} is not in triton-ascend 3.2.0, the pinned front end, which cannot express it."


def _refused(name: str) -> Any:
    from triton.language.core import builtin

    def refuse(*args: Any, **kwargs: Any) -> None:
        raise NotImplementedError(_beyond(name))

    return builtin(refuse)


def _package(name: str, members: dict[str, Any], later: list[str]) -> Any:
    def lacking(attribute: str) -> None:
        raise AttributeError(_beyond(f"{name}.{attribute}"))

    refused = {attribute: _refused(f"{name}.{attribute}") for attribute in later}
    return _child(name, **refused | members, __getattr__=lacking)


def _child(name: str, **members: Any) -> Any:
    parent, _, last = name.rpartition(".")
    setattr(sys.modules[parent], last, module(name, **members))
    return sys.modules[name]


@functools.cache
def install() -> None:
    import triton
    import triton.backends.ascend
    import triton.language as tl
    from triton.language.extra import libdevice as portable
    from triton.language.extra.ascend import libdevice

    def public(owner: Any) -> dict[str, Any]:
        return {name: item for name, item in vars(owner).items() if name[0] != "_" and callable(item)}

    def pick(owner: Any, names: str) -> dict[str, Any]:
        return {name: getattr(owner, name) for name in names.split()}

    cann = "triton.language.extra.cann"
    _child(cann)
    extension = pick(tl, _ON_LANGUAGE) | pick(libdevice, _ON_LIBDEVICE) | {"is_compile_on_910_95": False}
    _package(f"{cann}.extension", extension, _LATER_EXTENSIONS.split())
    _package(f"{cann}.libdevice", public(libdevice) | pick(tl.math, _ON_MATH), list(public(portable)))
    # A kernel may use a class by its bare name only if the class seems to be the language's own.
    tl.parallel.__module__ = f"{cann}.extension"
    triton.autotune = with_generation(triton.autotune)
    triton.runtime.autotune = triton.runtime.autotuner.autotune = triton.autotune
    _child("triton.backends.ascend.runtime", autotune=triton.autotune)
    _child("triton.backends.ascend.testing", __getattr__=functools.partial(getattr, triton.testing))
    _child("triton.tools.get_ascend_devices", is_compile_on_910_95=False)

"""Lets the pinned 3.2.0 take the spellings of later releases, which most ports use."""

from __future__ import annotations

from typing import Any

from ascendbench.frontend import spellings
from ascendbench.frontend.emulation import packages
from ascendbench.releases import Release, release

_ON_LANGUAGE = """cast compile_hint extract_slice flip get_element index_select insert_slice multibuffer
parallel sort sync_block_all sync_block_set sync_block_wait"""
_ON_LIBDEVICE = "gather_out_to_ub index_put index_select_simd"
_ON_MATH = "atan2 finitef isfinited rint"


def pinned_extension() -> dict[str, Any]:
    """What `cann.extension` has, from where 3.2.0 keeps it."""
    import triton.language as tl

    # A kernel may use a class by its bare name only if the class seems to be the language's own.
    tl.parallel.__module__ = f"{packages.CANN}.extension"
    members = _pick(tl, _ON_LANGUAGE) | _pick(tl.extra.ascend.libdevice, _ON_LIBDEVICE)
    return members | {"is_compile_on_910_95": False}


def pinned_libdevice() -> dict[str, Any]:
    import triton.language as tl

    return packages.functions_of(tl.extra.ascend.libdevice) | _pick(tl.math, _ON_MATH)


def plain_autotune() -> spellings.Autotune:
    import triton

    autotune = triton.autotune
    return lambda configs, key, *args, **kwargs: autotune(configs, key, None, *args, **kwargs)


def install(pinned: Release) -> None:
    from triton.language.core import builtin
    from triton.language.extra import libdevice as generic

    def beyond(name: str) -> str:
        return f"{name} is not in triton-ascend {pinned.name}. --release judges for a later one."

    def refused(name: str) -> Any:
        """Ports import these beside the ones that they need, so they fail only when a kernel uses them."""

        def refuse(*args: Any, **kwargs: Any) -> None:
            raise NotImplementedError(beyond(name))

        return builtin(refuse)

    def package(name: str, members: dict[str, Any], later: list[str]) -> None:
        def lacking(attribute: str) -> None:
            raise AttributeError(beyond(f"{name}.{attribute}"))

        refusals = {attribute: refused(f"{name}.{attribute}") for attribute in later}
        packages.child(name, **refusals | members, __getattr__=lacking)

    packages.child(packages.CANN)
    later = release("3.2.1").names.unemulated["extension"]
    package(f"{packages.CANN}.extension", pinned_extension(), later)
    package(f"{packages.CANN}.libdevice", pinned_libdevice(), list(packages.functions_of(generic)))
    autotune = spellings.in_any_spelling(plain_autotune(), pinned)
    packages.set_autotune(autotune)
    packages.add_helpers(pinned)
    packages.child(spellings.RUNTIME, autotune=autotune)


def _pick(owner: Any, names: str) -> dict[str, Any]:
    return {name: getattr(owner, name) for name in names.split()}

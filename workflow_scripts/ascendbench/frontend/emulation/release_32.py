"""Turns the pinned front end into that of 3.2.1 or 3.2.2."""

from __future__ import annotations

import ast
import functools
import importlib
import inspect
import sys
from types import ModuleType
from typing import Any

from ascendbench.common.patching import patched
from ascendbench.frontend import portable_forms
from ascendbench.frontend.adapters import later_spellings
from ascendbench.frontend.emulation import packages
from ascendbench.frontend.emulation.common import options_class, taking_tf32
from ascendbench.releases import Release

_LANGUAGE = "triton.language"


def install(release: Release) -> None:
    import triton
    from triton.backends import backends
    from triton.compiler.code_generator import CodeGenerator

    extension = later_spellings.pinned_extension()
    libdevice = later_spellings.pinned_libdevice()
    # 3.2.0's own code goes on using the modules that it has imported. Ports get copies.
    tl = triton.language = _copied(_LANGUAGE)
    tl.math = _copied(f"{_LANGUAGE}.math")
    tl.extra = _copied(f"{_LANGUAGE}.extra")
    for name in release.names.removed:
        _remove(tl, name)
    tl.cast = tl.core.cast
    tl.dot = taking_tf32(tl.dot, release)
    tl.umulhi = tl.math.umulhi = tl.core.builtin(inspect.unwrap(tl.umulhi))
    _accept_fp8(tl)
    extension |= {name: _without_pipes(extension[name]) for name in ("sync_block_set", "sync_block_wait")}
    del extension["index_select"]
    for name in ("gather_out_to_ub", "index_put", "index_select_simd", "set_element"):
        del libdevice[name]
    packages.add_cann(release, extension, libdevice)
    packages.add_helpers(release)
    packages.add_runtime(release, later_spellings.plain_autotune())
    backends["ascend"].compiler.parse_options.__globals__["NPUOptions"] = options_class(release)
    CodeGenerator.visit_With = _visit_with
    _narrow_config(triton.Config, release)


def _copied(name: str) -> Any:
    original = importlib.import_module(name)
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(vars(original))
    return sys.modules[name]


def _remove(language: Any, dotted: str) -> None:
    owner, _, name = dotted.rpartition(".")
    vars(getattr(language, owner) if owner else language).pop(name, None)
    for loaded in [key for key in sys.modules if f"{key}.".startswith(f"{_LANGUAGE}.{dotted}.")]:
        sys.modules[loaded] = None  # type: ignore[assignment]


def _accept_fp8(language: Any) -> None:
    """3.2.0 refuses the type itself on any chip but a 950."""
    to_ir = language.dtype.to_ir
    core = importlib.import_module("triton.triton_patch.language.core")

    def as_on_a_950(dtype: Any, builder: Any) -> Any:
        with patched(core, is_compile_on_910_95=True):
            return to_ir(dtype, builder)

    language.dtype.to_ir = as_on_a_950


def _narrow_config(config_class: Any, release: Release) -> None:
    """3.2.0's `triton.Config` takes launch options as keywords, and adds two of them to every launch."""
    create = config_class.__init__

    @functools.wraps(create)
    def narrowed(config: Any, *args: Any, **keywords: Any) -> None:
        if unknown := sorted(keywords.keys() - release.autotune.config_keywords):
            problem = f"On triton-ascend {release.name}, triton.Config takes no {unknown[0]}="
            raise TypeError(f"{problem}. {portable_forms.CONFIG}.")
        create(config, *args, **keywords, force_simt_template=None, enable_linearize=None)

    config_class.__init__ = narrowed


def _without_pipes(synchronise: Any) -> Any:
    @functools.wraps(synchronise)
    def call(
        sender: Any,
        receiver: Any,
        event_id: Any,
        sender_pipe: Any = None,
        receiver_pipe: Any = None,
        **more: Any,
    ) -> Any:
        return synchronise(sender, receiver, event_id, **more)

    return call


def _visit_with(generator: Any, node: ast.With) -> None:
    """The only `with` that these releases have is the extension's `scope`, which says that it is lacking."""
    for item in node.items:
        generator.visit(item.context_expr)
    generator.generic_visit(node)

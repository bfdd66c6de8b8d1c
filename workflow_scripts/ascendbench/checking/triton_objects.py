"""Pickles Triton's objects as the calls that made them, so that another Triton can make its own."""

from __future__ import annotations

import ast
import inspect
import pkgutil
import sys
import textwrap
from collections.abc import Callable
from typing import Any

Recipe = tuple[Callable[..., Any], tuple[Any, ...]]
# Where users find Triton's names. The modules that define them differ between releases.
_PUBLIC_MODULES = ("triton.language", "triton.language.math", "triton")
_JIT_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")
_ABSENT = object()


def is_tritons(item: Any) -> bool:
    """One of Triton's own functions or classes, or an instance of such a class."""
    owner = item if inspect.isfunction(item) or inspect.isclass(item) else type(item)
    return str(getattr(owner, "__module__", "")).partition(".")[0] == "triton"


def public_name(item: Any) -> Recipe | None:
    for module in _PUBLIC_MODULES:
        for name, member in vars(sys.modules[module]).items():
            if member is item:
                return pkgutil.resolve_name, (f"{module}:{name}",)
    return None


def recipe_of(item: Any) -> Recipe | None:
    """None for what is no kernel, and no part of a kernel's declaration."""
    describe = _DESCRIBERS.get(type(item).__name__)
    return describe(item) if describe else None


def python_function(item: Any) -> Any:
    """The function under a kernel's decorators."""
    while not inspect.isfunction(item) and hasattr(item, "fn"):
        item = item.fn
    return item


def _jit(kernel: Any) -> Recipe:
    given = getattr(kernel, "kwargs", vars(kernel))  # The interpreter's kernels keep them apart.
    options = {name: given[name] for name in _JIT_OPTIONS if given.get(name)}
    return _jitted, (kernel.fn, _globals_named_by(kernel.fn), options)


def _globals_named_by(function: Any) -> dict[str, Any]:
    """Triton compiles the source, which names more than the byte code does: annotations and defaults."""
    definition: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    definition.decorator_list = []
    names = {node.id for node in ast.walk(definition) if isinstance(node, ast.Name)}
    names -= {function.__name__, *function.__code__.co_varnames}
    found = {name: value for name, value in function.__globals__.items() if name in names}
    # Triton 3.2 takes a global for a constexpr by its annotation.
    annotations = function.__globals__.get("__annotations__", {})
    found["__annotations__"] = {name: annotations[name] for name in names & annotations.keys()}
    return found


def _jitted(function: Any, names: dict[str, Any], options: dict[str, Any]) -> Any:
    # The functions of one module share their globals.
    annotations = function.__globals__.get("__annotations__", {}) | names["__annotations__"]
    function.__globals__.update(names, __annotations__=annotations)
    return _made("triton:jit", (function,), options)


def _autotuner(tuner: Any) -> Recipe | None:
    if getattr(tuner, "generator", None):
        return None
    pruning = {
        "perf_model": tuner.perf_model,
        "top_k": tuner.configs_top_k,
        "early_config_prune": tuner.early_config_prune,
    }
    options = {
        "configs": tuner.configs,
        "key": tuner.keys,
        "prune_configs_by": pruning,
        "reset_to_zero": tuner.reset_to_zero,
        "restore_value": tuner.restore_value,
        "pre_hook": tuner.pre_hook if tuner.user_defined_pre_hook else None,
        "post_hook": tuner.post_hook if tuner.user_defined_post_hook else None,
    }
    return _decorated, ("triton:autotune", options, tuner.fn)


def _config(config: Any) -> Recipe:
    defaults = vars(type(config)({}))
    options = {name: value for name, value in vars(config).items() if value != defaults.get(name, _ABSENT)}
    return _made, ("triton:Config", (), {"kwargs": {}} | options)


def _made(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return pkgutil.resolve_name(name)(*args, **kwargs)


def _decorated(name: str, options: dict[str, Any], inner: Any) -> Any:
    return _made(name, (), options)(inner)


_DESCRIBERS: dict[str, Callable[[Any], Recipe | None]] = {
    "JITFunction": _jit,
    "InterpretedFunction": _jit,
    "Autotuner": _autotuner,
    "Config": _config,
    "Heuristics": lambda item: (_decorated, ("triton:heuristics", {"values": item.values}, item.fn)),
    "ConstexprFunction": lambda item: (_made, ("triton:constexpr_function", (item.fn,), {})),
    "constexpr": lambda item: (_made, ("triton.language:constexpr", (item.value,), {})),
    "dtype": lambda item: (_made, ("triton.language:dtype", (item.name,), {})),
    "pointer_type": lambda item: (_made, ("triton.language:pointer_type", (item.element_ty,), {})),
}

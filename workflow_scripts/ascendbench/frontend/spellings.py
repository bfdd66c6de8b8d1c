"""`triton.autotune`, as each release reads its arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ascendbench.frontend import portable_forms
from ascendbench.frontend.decorated import jit_function
from ascendbench.frontend.generation import Generator, Spelling, varied
from ascendbench.releases import Release

# Triton's own `autotune(configs, key, ...)`, with no hints.
Autotune = Callable[..., Any]
RUNTIME = "triton.backends.ascend.runtime"
_KEYWORDS = ("split_params", "tiling_params", "low_dims", "persistent_reduction", "dual_reduction")
_AXIS_NAMES = "xyzwvt"
# The generator's name for each hint about axes.
_AXIS_HINTS = {
    "split_params": "split_params",
    "tiling_params": "tiling_params",
    "low_dim_axes": "low_dims",
    "reduction_axes": "reductions",
}


def in_any_spelling(plain: Autotune, release: Release) -> Autotune:
    """For the pinned release, under which a script for any other still runs, with a finding."""

    def autotune(
        configs: Any, key: Any, hints: dict[str, Any] | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        given = hints or {}
        declared = {name: kwargs.pop(name) for name in _KEYWORDS if name in kwargs}
        names_axes = given.keys() & _AXIS_HINTS or isinstance(key, dict)
        spelling: Spelling
        if declared:
            spelling = "pre-release"
            declared = {name: value for name, value in declared.items() if value}
        elif given.get("enable_ascend_autotune") and not names_axes:
            spelling = "3.2.0"
        elif given.get("auto_gen_config") or not configs:
            spelling = "later"
            declared = _about_axes(given)
        else:
            return plain(configs, _names(key), *args, **kwargs)

        def decorate(function: Any) -> Any:
            tuner = plain(configs, _names(key), *args, **kwargs)(function)
            tuner.generator = Generator(release, spelling, _axes(key, given), list(configs or []), **declared)
            return tuner

        return decorate

    return autotune


def before_the_import(plain: Autotune, release: Release) -> Autotune:
    """A later release has Triton's own until its runtime is imported."""

    def autotune(*args: Any, **kwargs: Any) -> Any:
        if "hints" in kwargs:
            raise TypeError(
                f"On triton-ascend {release.name}, autotune takes `hints` only after `import {RUNTIME}`. "
                f"{portable_forms.AUTOTUNE}."
            )
        return plain(*args, **kwargs)

    return autotune


def after_the_import(plain: Autotune, release: Release) -> Autotune:
    def autotune(
        configs: Any, key: Any, *args: Any, hints: dict[str, Any] | None = None, **kwargs: Any
    ) -> Any:
        given = hints or {}
        kwargs.pop("auto_prof_dir", None)

        def decorate(function: Any) -> Any:
            if problem := _misspelt_axes(key, given, release):
                raise ValueError(f"On triton-ascend {release.name}, {problem}. {portable_forms.AUTOTUNE}.")
            variations = _variations(function, given, release, has_configs=bool(configs))
            listed = varied(list(configs or []), variations)
            tuner = plain(listed, _names(key), *args, **kwargs)(function)
            tuner.lets_a_launch_override = True
            if given.get("auto_gen_config") or not configs:
                axes = _axes(key, given if release.autotune.axes_named_by == "hint" else {})
                tuner.generator = Generator(
                    release, "later", axes, listed, variations=variations, **_about_axes(given)
                )
            return tuner

        return decorate

    return autotune


def _names(key: Any) -> list[str]:
    return list(key.values() if isinstance(key, dict) else key)


def _axes(key: Any, hints: dict[str, Any]) -> dict[str, str]:
    if hints.get("axes"):
        return dict(hints["axes"])
    return dict(key if isinstance(key, dict) else zip(_AXIS_NAMES, key, strict=False))


def _about_axes(hints: dict[str, Any]) -> dict[str, Any]:
    return {name: hints[hint] for hint, name in _AXIS_HINTS.items() if hints.get(hint)}


def _misspelt_axes(key: Any, hints: dict[str, Any], release: Release) -> str:
    is_dict = isinstance(key, dict)
    missing = [name for name in _AXIS_HINTS if hints.get(name) is None]
    if release.autotune.axes_named_by == "key":
        if not is_dict and _about_axes(hints):
            return "hints about axes need a `key` that is a dict"
        needs_all = is_dict
    else:
        needs_all = len(missing) < len(_AXIS_HINTS)
        if is_dict:
            return "`key` must be a list, and the hint `axes` names the axes"
        if needs_all and not hints.get("axes"):
            return "hints about axes need the hint `axes` too"
    return f"the hints must give {' and '.join(missing)} too" if needs_all and missing else ""


def _variations(
    function: Any, hints: dict[str, Any], release: Release, *, has_configs: bool
) -> dict[str, list[Any]]:
    """The hints that list values. A release that has none of these ignores a hint that it does not know."""
    rules = release.autotune
    others = {name: values for name, values in hints.items() if name not in rules.hints and rules.varied}
    constexprs = [parameter.name for parameter in jit_function(function).params if parameter.is_constexpr]
    allowed = {*rules.varied, *constexprs}
    for name, values in others.items():
        if name not in allowed or not (isinstance(values, list | tuple) and values):
            problem = "must list some values" if name in allowed else "is unknown"
            raise ValueError(
                f"On triton-ascend {release.name}, the hint {name} {problem}. {portable_forms.AUTOTUNE}."
            )
    if "multibuffer" in others:
        others.setdefault("num_stages", [2 if is_on else 1 for is_on in others["multibuffer"]])
        del others["multibuffer"]
    if others and has_configs:
        others.setdefault("num_stages", [1, 2])
    return {name: list(values) for name, values in others.items()}

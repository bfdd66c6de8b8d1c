"""Generated autotune configurations, in each of the three spellings that triton-ascend has had.

All three reach the pinned release's own tile generator, so the candidates are those that it would time.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ascendbench.frontend.axes import Source
from ascendbench.schemas.findings import Finding

Spelling = Literal["pre-release", "3.2.0", "later"]
_KEYWORDS = ("split_params", "tiling_params", "low_dims", "persistent_reduction", "dual_reduction")
_HINTS = {
    "split_params": "split_params",
    "tiling_params": "tiling_params",
    "low_dim_axes": "low_dims",
    "reduction_axes": "reductions",
}
_PORTABLE_SPELLING = "A list of configurations works on every release, and `tab tune` prints one."
_WILL_NOT_RUN = {
    "pre-release": "keywords such as split_params= come from a pre-release, and are a TypeError on "
    "triton-ascend 3.2.0, the pinned release.",
    "later": "this way to ask for generated configurations needs a later triton-ascend, and will not run on "
    "3.2.0, the pinned release.",
}


@dataclass
class Generator:
    """What an autotuner declares. The axes that it leaves out are inferred from the kernel."""

    spelling: Spelling
    # The argument that holds each axis's size. An axis whose name starts with `r` is reduced.
    keys: dict[str, str]
    # The author's own configurations, which are tried as well.
    listed: list[Any]
    split_params: dict[str, str] = field(default_factory=dict)
    tiling_params: dict[str, str] = field(default_factory=dict)
    low_dims: list[str] = field(default_factory=list)
    reductions: list[str] = field(default_factory=list)
    persistent_reduction: bool = False
    dual_reduction: bool = False

    def findings(self, tuner: Any, named: Mapping[str, Any]) -> list[Finding]:
        """A later release may be what the card has. No release takes the pre-release's spelling."""
        if self.spelling == "3.2.0" or (self.spelling == "later" and not self._open(tuner, named)):
            return []
        finding = self._source(tuner).finding(
            "autotune_spelling", f"{_WILL_NOT_RUN[self.spelling]} {_PORTABLE_SPELLING}"
        )
        return [finding.model_copy(update={"severity": "warning"}) if self.spelling == "later" else finding]

    def configs(self, tuner: Any, named: Mapping[str, Any]) -> list[Any]:
        """For a launch with these arguments. Raises FindingError where none can be generated."""
        import triton
        from triton.runtime.tile_generator import KernelMeta, TileGenerator

        source, open_ = self._source(tuner), self._open(tuner, named)
        if not open_:
            return self.listed or [triton.Config({})]
        if dot := source.dot():
            raise source.refusal(
                "it uses tl.dot, and only vector kernels can be tiled so. List the configurations yourself.",
                dot,
            )
        sizes = self._sizes(source, named)
        split, tiling = self._axes(source, open_)
        low = [axis.removeprefix("r") for axis in self.low_dims or source.low_axes()]
        widest = max(
            (item.dtype for item in named.values() if hasattr(item, "data_ptr")),
            key=lambda dtype: dtype.itemsize,
        )
        generator = TileGenerator(
            KernelMeta(sizes, split, tiling, low, widest, self.persistent_reduction, self.dual_reduction)
        )
        generator.descend_split_tiling()
        # Without the generator's num_warps and num_stages, which the author never wrote.
        configs = [triton.Config(config.kwargs) for config in generator.configs.values()] + self.listed
        if not configs:
            raise source.refusal(
                f"for the sizes {sizes}, every tile is over 64 KiB. Tile the largest axis in a loop."
            )
        return configs

    def _source(self, tuner: Any) -> Source:
        function = tuner.fn
        while not hasattr(function, "parse"):
            function = function.fn
        return Source(function, {axis.removeprefix("r"): name for axis, name in self.keys.items()})

    def _open(self, tuner: Any, named: Mapping[str, Any]) -> list[str]:
        """3.2.0 counts a parameter with a default or a heuristic as left out, too."""
        supplied = set(named)
        if self.spelling != "3.2.0":
            function = tuner.fn
            while not hasattr(function, "params"):
                supplied |= set(getattr(function, "values", ()))
                function = function.fn
            supplied |= {parameter.name for parameter in function.params if parameter.has_default}
        declared = {*self.split_params.values(), *self.tiling_params.values()} - set(named)
        return [name for name in tuner.arg_names if name not in supplied or name in declared]

    def _sizes(self, source: Source, named: Mapping[str, Any]) -> dict[str, int]:
        reduced = {axis.removeprefix("r") for axis in self.reductions}
        for name in self.keys.values():
            if not isinstance(named.get(name), int):
                raise source.refusal(
                    f"the key {name} must be an integer argument of the launch, the size of an axis."
                )
        return {f"r{axis}" if axis in reduced else axis: named[name] for axis, name in self.keys.items()}

    def _axes(self, source: Source, open_: list[str]) -> tuple[dict[str, str], dict[str, str]]:
        known = {axis.removeprefix("r") for axis in self.keys}
        for axis in (*self.split_params, *self.tiling_params, *self.low_dims, *self.reductions):
            if axis.removeprefix("r") not in known:
                raise source.refusal(f"`key` has no axis {axis!r}, only {', '.join(self.keys)}.")
        for name in (*self.split_params.values(), *self.tiling_params.values()):
            if name not in open_:
                raise source.refusal(f"{name} must be a parameter of the kernel that the launch leaves out.")
        tiling = self.tiling_params
        split = self.split_params or source.split_axes(
            [name for name in open_ if name not in tiling.values()]
        )
        rest = [name for name in open_ if name not in split.values()]
        # 3.2.0 runs this parser even with nothing left to find, and so fails where it does.
        if not tiling and (rest or self.spelling == "3.2.0"):
            tiling = source.tiling_axes(rest)
        if unexplained := [name for name in rest if name not in tiling.values()]:
            raise source.why_open(unexplained[0])
        return _unprefixed(split), _unprefixed(tiling)


def _unprefixed(parameters: dict[str, str]) -> dict[str, str]:
    return {axis.removeprefix("r"): name for axis, name in parameters.items()}


def with_generation(autotune: Callable[..., Any]) -> Callable[..., Any]:
    """`triton.autotune`, making a plain autotuner that has a `generator` wherever one is asked for."""

    @functools.wraps(autotune)
    def tuned(configs: Any, key: Any, hints: dict[str, Any] | None = None, *args: Any, **kwargs: Any) -> Any:
        given = hints or {}
        declared = {name: kwargs.pop(name) for name in _KEYWORDS if name in kwargs}
        spelling: Spelling
        if declared:
            spelling = "pre-release"
        elif given.get("enable_ascend_autotune") and not (given.keys() & _HINTS or isinstance(key, dict)):
            spelling = "3.2.0"
        elif given.get("auto_gen_config", bool(given.keys() & _HINTS) or not configs):
            spelling, declared = "later", {name: given.get(hint) for hint, name in _HINTS.items()}
        else:
            return autotune(
                configs, list(key.values()) if isinstance(key, dict) else key, None, *args, **kwargs
            )
        keys = dict(key) if isinstance(key, dict) else dict(zip("xyzwvt", key, strict=False))

        def decorate(function: Any) -> Any:
            names = list(key.values() if isinstance(key, dict) else key)
            tuner = autotune(configs, names, None, *args, **kwargs)(function)
            tuner.generator = Generator(
                spelling,
                keys,
                list(configs or []),
                **{name: value for name, value in declared.items() if value},
            )
            return tuner

        return decorate

    return tuned

"""Generated autotune configurations. They come from the pinned release's own tile generator."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ascendbench.frontend import portable_forms
from ascendbench.frontend.axes import Source
from ascendbench.frontend.decorated import jit_function, wrappers
from ascendbench.releases import PINNED, Release
from ascendbench.schemas.findings import Finding, FindingError, NotEmulated

Spelling = Literal["pre-release", "3.2.0", "later"]
_WILL_NOT_RUN = {
    "pre-release": "keywords such as split_params= come from a pre-release, and are a TypeError on "
    "triton-ascend 3.2.0, the pinned release.",
    "later": "this way to ask for generated configurations needs a later triton-ascend, and will not run on "
    "3.2.0, the pinned release.",
}


@dataclass
class Generator:
    """What an autotuner declares. The axes that it leaves out are inferred from the kernel."""

    release: Release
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
    # From hints: the values that each generated configuration is tried with.
    variations: dict[str, list[Any]] = field(default_factory=dict)

    def findings(self, tuner: Any, named: Mapping[str, Any]) -> list[Finding]:
        """A later release may be what the card has. No release takes the pre-release's spelling."""
        if self.spelling == "3.2.0" or (self.spelling == "later" and not self._open(tuner, named)):
            return []
        if self.release.name == PINNED:
            kind = "autotune_spelling"
            problem = _WILL_NOT_RUN[self.spelling]
        else:
            kind = "emulated"
            problem = f"these configurations are {PINNED}'s, and {self.release.name} may generate others."
        finding = self._source(tuner).finding(kind, f"{problem} {portable_forms.AUTOTUNE}.")
        return [finding.model_copy(update={"severity": "warning"}) if self.spelling == "later" else finding]

    def configs(self, tuner: Any, named: Mapping[str, Any]) -> list[Any]:
        """For a launch with these arguments. Raises FindingError where none can be generated."""
        try:
            return self._generated(tuner, named)
        except FindingError as error:
            has_dot = bool(self._source(tuner).dot())
            if self.release.name == PINNED or (has_dot and not self.release.autotune.tiles_dots):
                raise
            # A later generator understands more kernels.
            lacking = NotEmulated.of(
                f"{error.finding.message} What a later generator does", self.release.name
            )
            place = error.finding.model_dump(include={"file", "line"})
            raise NotEmulated(lacking.finding.model_copy(update=place)) from None

    def _generated(self, tuner: Any, named: Mapping[str, Any]) -> list[Any]:
        import triton

        source = self._source(tuner)
        open_ = self._open(tuner, named)
        if not open_:
            return self.listed or [triton.Config({})]
        if dot := source.dot():
            raise source.refusal(
                "it uses tl.dot, and only vector kernels can be tiled so. List the configurations yourself.",
                dot,
            )
        sizes = self._sizes(source, named)
        tiles = self._tiles(source, sizes, open_, named)
        configs = varied(tiles, self._all_variations(named)) + self.listed
        if not configs:
            raise source.refusal(
                f"for the sizes {sizes}, every tile is over 64 KiB. Tile the largest axis in a loop."
            )
        return configs

    def _tiles(
        self, source: Source, sizes: dict[str, int], open_: list[str], named: Mapping[str, Any]
    ) -> list[Any]:
        import triton
        from triton.runtime.tile_generator import KernelMeta, TileGenerator

        split, tiling = self._axes(source, open_)
        low = [axis.removeprefix("r") for axis in self.low_dims or source.low_axes()]
        dtypes = [item.dtype for item in named.values() if hasattr(item, "data_ptr")]
        widest = max(dtypes, key=lambda dtype: dtype.itemsize)
        generator = TileGenerator(
            KernelMeta(sizes, split, tiling, low, widest, self.persistent_reduction, self.dual_reduction)
        )
        generator.descend_split_tiling()
        # Without the generator's num_warps and num_stages, which the author never wrote.
        return [triton.Config(config.kwargs) for config in generator.configs.values()]

    def _all_variations(self, named: Mapping[str, Any]) -> dict[str, list[Any]]:
        is_settled = {"multibuffer", "num_stages"} & {*named, *self.variations}
        if self.release.num_stages.sets_multibuffer and not is_settled:
            return self.variations | {"multibuffer": [True, False]}
        return self.variations

    def _source(self, tuner: Any) -> Source:
        return Source(jit_function(tuner), _unprefixed(self.keys))

    def _open(self, tuner: Any, named: Mapping[str, Any]) -> list[str]:
        """3.2.0 counts a parameter with a default or a heuristic as left out, too."""
        supplied = {*named, *self.variations}
        if self.spelling != "3.2.0":
            supplied |= {name for wrapper in wrappers(tuner) for name in getattr(wrapper, "values", ())}
            supplied |= {parameter.name for parameter in jit_function(tuner).params if parameter.has_default}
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
        known = _unprefixed(self.keys)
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


def varied(configs: list[Any], variations: Mapping[str, list[Any]]) -> list[Any]:
    """Each configuration with every combination of the values."""
    found = []
    for config, values in itertools.product(configs, itertools.product(*variations.values())):
        changed = copy.copy(config)
        changed.kwargs = config.kwargs | dict(zip(variations, values, strict=True))
        changed.num_stages = changed.kwargs.pop("num_stages", config.num_stages)
        found.append(changed)
    return found

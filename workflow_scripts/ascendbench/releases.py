"""What each release of triton-ascend has. config/releases.yaml holds the facts and their sources."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from ascendbench.chips import Arch
from ascendbench.common.models import Model, validate
from ascendbench.common.textfiles import read_yaml
from ascendbench.errors import TabError
from ascendbench.paths import CONFIG

# The release that config/toolchain.yaml installs. It stands in for the others.
PINNED = "3.2.0"


class _Entry(Model):
    source: str


class Names(_Entry):
    # By this release or an earlier one, each with what to write instead.
    removed: dict[str, str] = {}
    removed_modules: dict[str, str] = {}
    unemulated: dict[Literal["extension", "libdevice", "kernels", "runtime"], list[str]] = {}
    whole_libdevice: bool = False


class Language(_Entry):
    takes_fp8: bool
    takes_tf32: bool
    takes_allow_tf32: bool
    sorts_natively: bool


class Options(_Entry):
    defaults: dict[str, Any]
    on_a5: dict[str, Any]
    removed: list[str] = []
    ignored: list[str] = []

    def defaults_on(self, arch: Arch) -> dict[str, Any]:
        found = self.defaults | (self.on_a5 if arch == "a5" else {})
        return {name: tuple(value) if isinstance(value, list) else value for name, value in found.items()}


class Grid(_Entry):
    folded: Literal["on request", "by default", "always"]
    unfolded_by: dict[str, str] = {}

    def obstacle(self, ttir: str, options: Mapping[str, object]) -> str | None:
        """What keeps a kernel's grid from being folded, if anything does."""
        if (stated := options.get("has_auto_blockify_blacklist_op")) is not None:
            return "has_auto_blockify_blacklist_op=True" if stated else None
        return next((what for mark, what in self.unfolded_by.items() if mark in ttir), None)

    def folds(self, ttir: str, options: Mapping[str, object], variable: str | None) -> bool:
        """`variable` is the value of TRITON_ALL_BLOCKS_PARALLEL."""
        if variable is None or self.folded == "always":
            is_wanted = self.folded != "on request"
        else:
            is_wanted = variable.lower() in ("1", "true")
        return is_wanted and not self.obstacle(ttir, options)


class NumStages(_Entry):
    sets_multibuffer: bool


class Autotune(_Entry):
    needs_import: bool
    axes_named_by: Literal["position", "key", "hint"]
    hints: list[str]
    varied: list[str] = []
    removed: list[str] = []
    tiles_dots: bool
    # All that `triton.Config` takes. Empty where it takes any.
    config_keywords: list[str] = []


class Faults(_Entry):
    known: list[str] = []
    fixed: list[str] = []


class Release(Model):
    name: str
    read_from: str
    triton: Literal["3.2", "3.6"]
    layout: list[str]
    names: Names
    language: Language
    options: Options
    grid: Grid
    num_stages: NumStages
    autotune: Autotune
    faults: Faults

    @property
    def idle_options(self) -> tuple[str, ...]:
        """Triton's options for a GPU, which it accepts and ignores."""
        return ("num_warps",) if self.num_stages.sets_multibuffer else ("num_warps", "num_stages")


@cache
def releases() -> dict[str, Release]:
    """The oldest first."""
    path = CONFIG / "releases.yaml"
    found = {}
    entry: dict[str, Any] = {}
    for name, changes in read_yaml(path)["releases"].items():
        # A report says nothing of the next release, and each has a layout of its own.
        entry = _merged(entry, changes) | {"name": name, "layout": changes["layout"]}
        entry["faults"] = {**entry["faults"], "known": changes["faults"].get("known", [])}
        for section, listed in (("options", "defaults"), ("autotune", "hints")):
            entry[section] = _without(entry[section], listed, changes.get(section, {}).get("removed", []))
        found[name] = validate(Release, entry, f"{path}: {name}")
    return found


def release(name: object = PINNED) -> Release:
    """By its name, or by the version of a distribution, such as `3.6.0.post2`."""
    numbers = re.match(r"v?(\d+(?:\.\d+)*)(?:$|[.+-]?[a-z]|\+)", str(name).strip())
    for known in releases().values():
        if numbers and numbers[1] in (known.name, f"{known.name}.0"):
            return known
    raise TabError(f"Unknown release of triton-ascend {str(name)!r}. Known: {', '.join(releases())}.")


def _merged(earlier: Any, changes: Any) -> Any:
    if isinstance(earlier, dict) and isinstance(changes, dict):
        return {**earlier, **{key: _merged(earlier.get(key), value) for key, value in changes.items()}}
    return earlier + changes if isinstance(earlier, list) else changes


def _without(section: dict[str, Any], listed: str, removed: list[str]) -> dict[str, Any]:
    items = section[listed]
    kept = [name for name in items if name not in removed]
    return {**section, listed: {name: items[name] for name in kept} if isinstance(items, dict) else kept}

"""What `importlib.metadata` says of torch_npu and Triton on a machine with a card."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import Distribution, DistributionFinder
from pathlib import Path
from typing import Any

import torch
from packaging.utils import canonicalize_name

from ascendbench.fake_device.target import Device, Target
from ascendbench.releases import release


class _Pretended(Distribution):
    def __init__(self, name: str, version: str) -> None:
        self._metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"

    def read_text(self, filename: str) -> str | None:
        return self._metadata if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        return Path(path)


class _Finder(DistributionFinder):
    def __init__(self, versions: Mapping[str, str]) -> None:
        self._versions = versions

    def find_spec(self, *_: Any) -> None:
        """It finds no modules."""

    def find_distributions(self, context: DistributionFinder.Context | None = None) -> list[Distribution]:
        # A search of given folders asks what is really in them.
        if context is None or not context.name or context.path is not sys.path:
            return []
        name = canonicalize_name(context.name)
        return [_Pretended(name, self._versions[name])] if name in self._versions else []


def _in_full(version: str) -> str:
    return version if version.count(".") > 1 else f"{version}.0"


@contextmanager
def installed_packages(device: Device, target: Target) -> Iterator[None]:
    versions = {}
    if target.dialect == "ascend":
        judged = release(device.release_name)
        versions = {
            "torch-npu": torch.__version__.partition("+")[0],
            "triton-ascend": _in_full(judged.name),
            "triton": _in_full(judged.triton),
        }
    # Held here, since the block may end as Python shuts down and has cleared the name.
    finders = sys.meta_path
    finders.insert(0, finder := _Finder(versions))
    try:
        yield
    finally:
        finders.remove(finder)

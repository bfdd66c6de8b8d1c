"""What `tab doctor` looks at. Each check returns what it found, or raises what to do about it."""

from __future__ import annotations

import importlib.metadata
import platform
import sys
from collections.abc import Callable, Iterator

from ascendbench import paths
from ascendbench.common.files import write_atomic
from ascendbench.errors import TabError
from ascendbench.settings import Settings


def checkup(settings: Settings) -> Iterator[tuple[str, bool, str]]:
    checks: dict[str, Callable[[Settings], str]] = {
        "platform": _platform,
        "packages": _packages,
        "cache": _cache,
        "C compiler": _compiler,
        "Ascend toolchain": _toolchain,
        "isolation": _isolation,
        "devices": _devices,
    }
    for name, check in checks.items():
        try:
            yield name, True, check(settings)
        except TabError as error:
            yield name, False, str(error)
            if check is _platform:
                return


def _platform(_: Settings) -> str:
    here = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    if platform.system() != "Linux" or platform.machine() not in ("x86_64", "aarch64"):
        raise TabError(
            f"{here} is not supported: triton-ascend needs Linux on x86-64 or AArch64. "
            "Use WSL 2 or a container."
        )
    if sys.version_info[:2] != (3, 11):
        raise TabError(
            f"{here} is not supported: Snakemake and triton-ascend have only Python 3.11 in common."
        )
    return here


def _packages(_: Settings) -> str:
    try:
        return ", ".join(
            f"{name} {importlib.metadata.version(name)}" for name in ("torch", "triton", "snakemake")
        )
    except importlib.metadata.PackageNotFoundError as error:
        raise TabError(
            f"{error.name} is not installed. Install this project again with its dependencies."
        ) from None


def _cache(_: Settings) -> str:
    try:
        write_atomic(paths.cache_dir("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")
    except TabError:
        if not paths.cache_dir("toolchain").is_dir():
            raise
        return f"{paths.cache_dir()} cannot be written, so no result will be kept"
    return str(paths.cache_dir())


def _compiler(_: Settings) -> str:
    from ascendbench.executor.build import compiler, runtime

    runtime()
    return f"{compiler()[0]} builds the executor"


def _toolchain(settings: Settings) -> str:
    toolchain = settings.toolchain_in_use()
    was_damaged = toolchain.folder.exists() and not toolchain.installation(thorough=True)
    toolchain.install(thorough=was_damaged)
    versions = ", ".join(f"{name} {version}" for name, version in toolchain.versions.items())
    if toolchain.is_emulated:
        versions += f", standing in for {toolchain.release}"
    if was_damaged:
        versions += "; its files were damaged or unlisted, so it was installed again"
    return versions


def _isolation(settings: Settings) -> str:
    from ascendbench.integrity.process_isolation import probe

    if settings.require_full_isolation and probe().level != "full":
        raise TabError(f"{probe()}, but the config requires full isolation.")
    return str(probe())


def _devices(_: Settings) -> str:
    from ascendbench.device.backends import has_device

    found = [name.upper() for name in ("npu", "gpu") if has_device(name)]
    return " and ".join(found) or "no NPU or GPU; grading needs neither"

"""What the Ascend compiler and the device rules say of launches. Each kernel is compiled once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ascendbench.ascend.compiler import Fit
from ascendbench.ascend.kernel_rules import judge_kernel
from ascendbench.ascend.launch_rules import BatchWatch, Call, grid_findings
from ascendbench.chips import Chip
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel
from ascendbench.toolchain.installation import Toolchain


class Build(NamedTuple):
    """What the compiler is given for a launch."""

    kernel: Kernel
    all_blocks_parallel: bool

    @property
    def key(self) -> Hashable:
        return self.kernel.ttir, *self.kernel.options.items(), self.all_blocks_parallel


class Analysis:
    """Grading, tuning and `tab exec` all ask this. `seconds` is the limit for each run of a tool."""

    def __init__(self, chip: Chip, toolchain: Toolchain, seconds: int, threads: int = 1) -> None:
        self.chip, self._toolchain, self._seconds, self._threads = chip, toolchain, seconds, threads
        self._fits: dict[Hashable, Fit] = {}
        self._batches = BatchWatch()

    def compile_all(self, builds: Iterable[Build]) -> None:
        """Side by side, ahead of the questions about them."""
        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(self.fit, {build.key: build for build in builds}.values()))

    def fit(self, build: Build) -> Fit:
        if build.key not in self._fits:
            self._fits[build.key] = judge_kernel(
                build.kernel,
                self.chip,
                build.all_blocks_parallel,
                seconds=self._seconds,
                toolchain=self._toolchain,
            )
        return self._fits[build.key]

    def refusal(self, builds: Iterable[Build]) -> Finding | None:
        """Why a device's autotuner would drop the configuration that launches these, if it would."""
        return next((error for build in builds for error in self.fit(build).errors), None)

    def findings(self, call: Call) -> Iterator[Finding]:
        """Ask in the order of the launches, since one rule compares each with those before."""
        yield from self.fit(Build(call.kernel, call.all_blocks_parallel)).findings
        yield from grid_findings(call, self.chip)
        yield from self._batches.see(call)

"""What the Ascend compiler and the device rules say of launches. Each kernel is compiled once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ascendbench.ascend.compiler import Compiler, Fit, attributed
from ascendbench.ascend.diagnosis import Diagnosis, Respecialise
from ascendbench.ascend.kernel_rules import judge_kernel
from ascendbench.ascend.launch_rules import Call, grid_findings
from ascendbench.ascend.recompiles import BatchWatch
from ascendbench.chips import Chip
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel
from ascendbench.toolchain.flags import flags_for
from ascendbench.toolchain.installation import Toolchain
from ascendbench.ttir.dialect import in_ascend_dialect

# For each tool, on each variant that a diagnosis tries.
_VARIANT_SECONDS = 30


class Build(NamedTuple):
    """What the compiler is given for a launch."""

    kernel: Kernel
    all_blocks_parallel: bool

    @property
    def key(self) -> Hashable:
        return self.kernel.ttir, *self.kernel.options.items(), self.all_blocks_parallel


class Analysis:
    """Grading, tuning and `tab exec` all ask this. `seconds` is the limit for each run of a tool."""

    def __init__(
        self,
        chip: Chip,
        toolchain: Toolchain,
        seconds: int,
        threads: int = 1,
        respecialise: Respecialise | None = None,
    ) -> None:
        self.chip = chip
        self.toolchain = toolchain
        self._seconds = seconds
        self._threads = threads
        self._respecialise = respecialise
        self._fits: dict[Hashable, Fit] = {}
        self._as_run: dict[Hashable, str] = {}
        # By build, and the first one for each fault.
        self._diagnoses: dict[Hashable, list[Finding]] = {}
        self._faults: dict[Hashable, list[Finding]] = {}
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
                toolchain=self.toolchain,
            )
        return self._fits[build.key]

    def as_run(self, build: Build) -> Kernel:
        """The kernel for the executor, with the masks marked that the compiler drops."""
        if build.key not in self._as_run:
            accesses = self.fit(build).compilation.accesses
            dropped = (position for position, access in accesses.items() if access.touches_all_lanes)
            self._as_run[build.key] = in_ascend_dialect(build.kernel.ttir, dropped)
        return build.kernel.with_ttir(self._as_run[build.key])

    def refusal(self, builds: Iterable[Build]) -> Finding | None:
        """Why a device's autotuner would drop the configuration that launches these, if it would."""
        return next((error for build in builds for error in self.fit(build).errors), None)

    def findings(self, call: Call, *, once_a_fault: bool = False) -> Iterator[Finding]:
        """Ask in the order of the launches, since one rule compares each with those before."""
        yield from self.diagnosed(Build(call.kernel, call.all_blocks_parallel), once_a_fault=once_a_fault)
        yield from grid_findings(call, self.chip, self.toolchain.release)
        yield from self._batches.see(call)

    def diagnosed(self, build: Build, *, once_a_fault: bool = False) -> list[Finding]:
        """The fit's findings, with the line and the cure that further compiles give the compiler's errors.

        With `once_a_fault`, a specialisation that fails as an earlier one did only gets that one's line.
        """
        fit = self.fit(build)
        if not (fit.compilation.error or fit.compilation.overflows):
            return fit.findings
        fault = build.kernel.name, fit.compilation.error, *fit.compilation.overflows, fit.findings[0].line
        if build.key in self._diagnoses:
            found = self._diagnoses[build.key]
        elif once_a_fault and fault in self._faults:
            moved = zip(fit.findings, self._faults[fault], strict=False)
            found = [own.model_copy(update={"file": first.file, "line": first.line}) for own, first in moved]
        else:
            found = self._diagnoses[build.key] = self._faults[fault] = self._diagnose(build, fit)
        return found + fit.findings[len(found) :]

    def _diagnose(self, build: Build, fit: Fit) -> list[Finding]:
        flags = flags_for(build.kernel.options, self.chip, build.all_blocks_parallel, self.toolchain)
        compiler = Compiler(flags, self.toolchain, min(self._seconds, _VARIANT_SECONDS))
        diagnosis = Diagnosis(build.kernel, fit, self.chip, compiler, self._respecialise)
        return attributed(diagnosis.errors(), self.toolchain)

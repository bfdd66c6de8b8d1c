"""Does a kernel compile for an Ascend chip, and fit its buffers? Needs neither a card, Triton nor torch."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from ascendbench import paths
from ascendbench.ascend import overflow, refusals
from ascendbench.chips import Chip
from ascendbench.common.files import digest
from ascendbench.common.models import Model
from ascendbench.errors import HarnessFault
from ascendbench.releases import PINNED
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import BufferUse, Kernel
from ascendbench.store.digests import code_digest
from ascendbench.store.entries import Shelf
from ascendbench.toolchain import pipeline
from ascendbench.toolchain.accesses import Access
from ascendbench.toolchain.flags import BadOption, Flags, flags_for, unused_options
from ascendbench.toolchain.installation import Toolchain
from ascendbench.toolchain.pipeline import Compilation
from ascendbench.toolchain.sites import number_sites
from ascendbench.ttir.ir import Location, finding_at

# CPU time for each tool, as `limits.compile_seconds` has it by default.
SECONDS = 600
_COMPILED = Shelf("ascend")


class Fit(Model):
    release: str = PINNED
    # By "UB", "L1" and "L0C". It is empty where the compiler wrote no plan, as for a kernel that fits a 950.
    buffers: dict[str, BufferUse] = {}
    multibuffer_given_up: bool = False
    # The loads and stores that became loops over single elements.
    scalar_accesses: list[Location] = []
    findings: list[Finding] = []
    # What the tools left, and the source line of each site in it.
    compilation: Compilation = Field(default_factory=Compilation, exclude=True, repr=False)
    lines: dict[int, Location] = Field(default={}, exclude=True, repr=False)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def schedule(self) -> str:
        """The compiler's last IR, packed."""
        return self.compilation.schedule

    def access(self, position: int) -> Access:
        return self.compilation.accesses.get(position) or Access()


@dataclass(frozen=True)
class Compiler:
    """Huawei's tools, set up for one launch."""

    flags: Flags
    toolchain: Toolchain
    seconds: int

    def run(self, ttir: str, *, is_variant: bool = False) -> Compilation:
        """`ttir` has numbered sites. A variant is one of a kernel that is known to fail."""
        adapting = [] if self.toolchain.adapter else [paths.PACKAGE / "frontend/adapting.py"]
        code = code_digest(Path(pipeline.__file__).resolve(), *adapting)
        key = digest(ttir, repr(self.flags), self.toolchain.id, code, "variant" if is_variant else "")
        if (result := _COMPILED.recall(Compilation, key)) is None:
            installation = self.toolchain.install()
            run = pipeline.compile_once if is_variant else pipeline.compile_ttir
            result = run(ttir, self.flags, self.toolchain, self.seconds)
            if self.toolchain.installation() != installation:
                raise HarnessFault("The Ascend toolchain changed while it compiled a kernel. Run again.")
            _COMPILED.remember(key, result)
        return result


def check_kernel(
    kernel: Kernel,
    chip: Chip,
    *,
    all_blocks_parallel: bool = False,
    seconds: int = SECONDS,
    toolchain: Toolchain | None = None,
) -> Fit:
    """Whatever the compiler does with the kernel is a finding. Only a fault of ours raises.

    The default toolchain is the pinned one.
    """
    toolchain = toolchain or Toolchain.pinned()
    ttir, lines = number_sites(kernel.ttir)
    # A finding with no line of its own points at the kernel's first location, which is its `def`.
    definition = lines.get(1)
    try:
        flags = flags_for(kernel.options, chip, all_blocks_parallel, toolchain)
    except BadOption as error:
        return Fit(
            findings=[finding_at(definition, "compile_error", f"{kernel.name} does not compile: {error}.")]
        )
    result = Compiler(flags, toolchain, seconds).run(ttir)
    uses = _uses(result, chip)
    findings = [
        overflow.finding(kernel, chip, scope, uses[scope], result, lines) for scope in result.overflows
    ]
    if result.error:
        place = lines.get(result.error_origin.site or 0)
        findings.append(refusals.finding(kernel, chip, result.error, place, definition))
    findings += _warnings(kernel, result, toolchain, definition)
    loops = {access.site for access in result.accesses.values() if access.is_element_loop}
    return Fit(
        release=toolchain.release,
        buffers=uses,
        multibuffer_given_up=result.multibuffer_given_up,
        scalar_accesses=[location for site, location in lines.items() if site in loops],
        findings=attributed(findings, toolchain),
        compilation=result,
        lines=lines,
    )


def _warnings(
    kernel: Kernel, result: Compilation, toolchain: Toolchain, definition: Location | None
) -> Iterator[Finding]:
    if result.multibuffer_given_up:
        message = (
            f"{kernel.name} fits only because the compiler gave up multi-buffering, so its copies no longer "
            "overlap its arithmetic. Halve the tile, or launch with multibuffer=False."
        )
        yield finding_at(definition, "multibuffer_given_up", message, warning=True)
    if unused := unused_options(kernel.options, toolchain):
        message = (
            f"triton-ascend {toolchain.release} takes {', '.join(unused)}, but the pinned compiler does not. "
            f"So {kernel.name} is judged without, and may fit or run otherwise on a card."
        )
        yield finding_at(definition, "emulated", message, warning=True)


def attributed(findings: list[Finding], toolchain: Toolchain) -> list[Finding]:
    """Where the pinned compiler stands in for another, each of its errors says so."""
    if toolchain.release == PINNED or toolchain.own_compiler:
        return findings
    note = f" This is the pinned compiler's answer, and that of triton-ascend {toolchain.release} may differ."
    return [
        item.model_copy(update={"message": item.message.removesuffix(note) + note})
        if item.severity == "error"
        else item
        for item in findings
    ]


def _uses(result: Compilation, chip: Chip) -> dict[str, BufferUse]:
    capacities = {"UB": chip.ub_bytes, "L1": chip.l1_bytes, "L0C": chip.l0c_bytes}
    used = dict.fromkeys(capacities, 0) if result.buffers else {}
    for buffer in result.buffers:
        used[buffer.scope] = max(used.get(buffer.scope, 0), max(buffer.offsets, default=0) + buffer.bytes)
    used |= result.overflows
    capacities |= {"L0A": chip.l0a_bytes, "L0B": chip.l0b_bytes}
    return {
        scope: BufferUse(used_bytes=used[scope], capacity_bytes=capacities.get(scope, 0)) for scope in used
    }

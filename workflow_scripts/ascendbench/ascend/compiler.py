"""Does a kernel compile for an Ascend chip, and fit its buffers? Needs neither a card, Triton nor torch."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from pydantic import Field

from ascendbench.chips import Chip
from ascendbench.common.files import digest
from ascendbench.common.models import Model
from ascendbench.errors import HarnessFault
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import BufferUse, Kernel
from ascendbench.store.digests import code_digest
from ascendbench.store.entries import Shelf
from ascendbench.toolchain import pipeline
from ascendbench.toolchain.flags import BadOption, Flags, flags_for
from ascendbench.toolchain.installation import Toolchain
from ascendbench.toolchain.pipeline import Compilation, PlannedBuffer
from ascendbench.ttir.ir import Location, finding_at

# CPU time for each tool, as `limits.compile_seconds` has it by default.
SECONDS = 600
_COMPILED = Shelf("ascend")
_BUFFERS_NAMED = 4


class Fit(Model):
    # By "UB", "L1" and "L0C". It is empty where the compiler wrote no plan, as for a kernel that fits a 950.
    buffers: dict[str, BufferUse] = {}
    multibuffer_given_up: bool = False
    # The loads and stores that became loops over single elements.
    scalar_accesses: list[Location] = []
    findings: list[Finding] = []
    # For the cost model: the compiler's last IR, and the source line of each site in it.
    schedule: str = Field(default="", exclude=True, repr=False)
    lines: dict[int, Location] = Field(default={}, exclude=True, repr=False)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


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
    ttir, lines = pipeline.number_sites(kernel.ttir)
    try:
        flags = flags_for(kernel.options, chip, all_blocks_parallel)
    except BadOption as error:
        return Fit(
            findings=[_finding("compile_error", f"{kernel.name} does not compile: {error}.", lines, None)]
        )
    result = _cached(ttir, flags, toolchain or Toolchain.pinned(), seconds)
    capacities = {"UB": chip.ub_bytes, "L1": chip.l1_bytes, "L0C": chip.l0c_bytes}
    used = dict.fromkeys(capacities, 0) if result.buffers else {}
    for buffer in result.buffers:
        used[buffer.scope] = max(used.get(buffer.scope, 0), max(buffer.offsets, default=0) + buffer.bytes)
    used |= result.overflows
    capacities |= {"L0A": chip.l0a_bytes, "L0B": chip.l0b_bytes}
    uses = {
        scope: BufferUse(used_bytes=used[scope], capacity_bytes=capacities.get(scope, 0)) for scope in used
    }

    findings = [_overflow(kernel, chip, scope, uses[scope], result, lines) for scope in result.overflows]
    if result.error:
        advice = (
            "Rewrite that op, or do it in another type" if result.error_site else "Simplify it to find the op"
        )
        message = f"{kernel.name} does not compile for {chip.name}: {result.error.rstrip('.')}. {advice}."
        findings.append(_finding("compile_error", message, lines, result.error_site))
    if result.multibuffer_given_up:
        message = (
            f"{kernel.name} fits only because the compiler gave up multi-buffering, so its copies no longer "
            "overlap its arithmetic. Halve the tile, or launch with multibuffer=False."
        )
        findings.append(_finding("multibuffer_given_up", message, lines, None, warning=True))
    return Fit(
        buffers=uses,
        multibuffer_given_up=result.multibuffer_given_up,
        scalar_accesses=[lines[site] for site in result.scalar_sites if site in lines],
        findings=findings,
        schedule=result.schedule,
        lines=lines,
    )


def _cached(ttir: str, flags: Flags, toolchain: Toolchain, seconds: int) -> Compilation:
    key = digest(ttir, repr(flags), toolchain.id, code_digest(Path(pipeline.__file__).resolve()))
    if (result := _COMPILED.recall(Compilation, key)) is None:
        installation = toolchain.install()
        result = pipeline.compile_ttir(ttir, flags, toolchain, seconds)
        if toolchain.installation() != installation:
            raise HarnessFault("The Ascend toolchain changed while it compiled a kernel. Run again.")
        _COMPILED.remember(key, result)
    return result


def _overflow(
    kernel: Kernel, chip: Chip, scope: str, use: BufferUse, result: Compilation, lines: Mapping[int, Location]
) -> Finding:
    def described(buffer: PlannedBuffer) -> str:
        place = lines.get(buffer.site or 0)
        return f"{buffer.tile} ({buffer.bytes:,} bytes{f', {place.file}:{place.line}' if place else ''})"

    # A result that takes over its operand's place needs no more room.
    planned: dict[tuple[int, ...], PlannedBuffer] = {}
    for buffer in result.buffers:
        if buffer.scope == scope:
            planned.setdefault((buffer.bytes, *buffer.offsets), buffer)
    largest = sorted(planned.values(), key=lambda buffer: -buffer.bytes)[:_BUFFERS_NAMED]
    named = f" The largest buffers are {', '.join(map(described, largest))}." if largest else ""
    tile = {"L1": "the tiles that tl.dot multiplies", "L0C": "the result tile of tl.dot"}.get(
        scope, "the tiles"
    )
    message = (
        f"{kernel.name} needs {use.used_bytes:,} bytes of {scope} ({8 * use.used_bytes:,} bits), but "
        f"{chip.name} has {use.capacity_bytes:,}.{named} Shrink {tile}, and loop over the rest in the kernel."
    )
    return _finding(
        "buffer_overflow", message, lines, next((item.site for item in largest if item.site), None)
    )


def _finding(
    kind: str, message: str, lines: Mapping[int, Location], site: int | None, *, warning: bool = False
) -> Finding:
    """Without a site, it points at the kernel's first location, which is its `def`."""
    return finding_at(lines.get(site or 1), kind, message, warning=warning)

"""Compiles variants of a kernel that the compiler refused, to give the error its line and its cure."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ascendbench.ascend import overflow, reduction, refusals
from ascendbench.ascend.compiler import Compiler, Fit
from ascendbench.ascend.inflation import padding_of
from ascendbench.ascend.shrinking import largest_fits
from ascendbench.chips import Chip
from ascendbench.errors import HarnessFault
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.kernel import Kernel
from ascendbench.toolchain.pipeline import Compilation
from ascendbench.toolchain.sites import number_sites
from ascendbench.ttir.ir import Location, Op

# Has the front end make the kernel again, with another value for a constexpr.
Respecialise = Callable[[Kernel, str, int], Kernel | None]
_MOST_LINES = 5


@dataclass(frozen=True)
class Diagnosis:
    kernel: Kernel
    fit: Fit
    chip: Chip
    compiler: Compiler
    respecialise: Respecialise | None

    def errors(self) -> list[Finding]:
        """In the place of the compiler's own, in their order. A fault of ours leaves those as they are."""
        result = self.fit.compilation
        try:
            if result.overflows:
                return [self._overflow(scope) for scope in result.overflows]
            if result.error and (result.error_origin.site or 1) == 1:
                return self._reduced(result.error)
        except HarnessFault:
            pass
        return []

    def _variant(self, ttir: str) -> Compilation:
        return self.compiler.run(ttir, is_variant=True)

    def _place(self, op: Op) -> Location | None:
        return self.fit.lines.get(op.location.line) if op.location else None

    def _reduced(self, error: str) -> list[Finding]:
        ops = reduction.needed_ops(
            number_sites(self.kernel.ttir)[0], lambda ttir: self._variant(ttir).error == error
        )
        ops = list(filter(self._place, ops))
        if not ops:
            return []
        culprit, *others = ops
        # A loop is often needed only because it holds the others.
        partners = [op for op in others if not op.regions]
        places = list(dict.fromkeys(filter(None, map(self._place, [culprit, *partners]))))
        return [
            refusals.reduced(self.kernel, self.chip, error, reduction.name_of(culprit), places[:_MOST_LINES])
        ]

    def _overflow(self, scope: str) -> Finding:
        result = self.fit.compilation
        padding = None
        if scope == "UB":
            padding = padding_of(number_sites(self.kernel.ttir)[0], result, self._variant)
        cure = padding.text if padding else overflow.shrinking(scope)
        fits = (
            largest_fits(self.kernel, overflow.planned(result, scope), self._fits)
            if self.respecialise
            else []
        )
        if fits:
            verb = "also fits" if padding else "fits"
            cure += f" It {verb} with {', or with '.join(fits)}."
        finding = overflow.finding(
            self.kernel, self.chip, scope, self.fit.buffers[scope], result, self.fit.lines, cure
        )
        if padding and (place := self._place(padding.op)):
            finding.file, finding.line = place
        return finding

    def _fits(self, name: str, value: int) -> bool:
        smaller = self.respecialise(self.kernel, name, value) if self.respecialise else None
        if not smaller:
            return False
        result = self._variant(number_sites(smaller.ttir)[0])
        return not (result.error or result.overflows)

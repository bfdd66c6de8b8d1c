"""What `ascendbench.check` returns."""

from __future__ import annotations

from ascendbench.display.prediction import summary
from ascendbench.schemas.findings import Finding
from ascendbench.schemas.prediction import CasePrediction
from ascendbench.schemas.verdict import Verdict


class CheckResult(Verdict):
    """A verdict that is true only for a pass. Its `task_id` is the function's name."""

    # The class that each output was held to.
    tolerances: dict[str, str] = {}

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    @property
    def prediction(self) -> CasePrediction | None:
        """Of the first case. Only a pass has one."""
        return self.predictions[0] if self.predictions else None

    @property
    def predicted_us(self) -> float | None:
        return self.prediction.predicted_us if self.prediction else None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        """One line with the cause first, since pytest shows little more than 200 characters of it."""
        if self.errors:
            first, *others = self.errors
            more = f" (and {len(others)} more)" if others else ""
            return f"<rejected [{first.kind}] {first}{more}>"
        if self.inconclusive:
            return f"<inconclusive: {self.reason}>"
        parts = ["passed"]
        if self.predicted_us is not None:
            parts.append(f"predicted {self.predicted_us:,.1f} us")
        if self.warnings:
            parts.append(f"warnings: {', '.join(dict.fromkeys(item.kind for item in self.warnings))}")
        return f"<{'; '.join(parts)}>"

    def __str__(self) -> str:
        lines = [f"{self.outcome.upper()} {self.task_id} on {self.soc}, for triton-ascend {self.release}"]
        lines += [f"{finding.severity} [{finding.kind}] {finding}" for finding in self.findings]
        for prediction in self.predictions:
            case = f"case {prediction.case}: " if len(self.predictions) > 1 else ""
            lines.append(f"Predicted, and not measured: {case}{summary(prediction)}")
        return "\n".join(lines)

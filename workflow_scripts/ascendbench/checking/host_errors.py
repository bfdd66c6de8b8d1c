"""Says whose fault an exception is that comes out of a user's code."""

from __future__ import annotations

from ascendbench.checking.places import raising_line
from ascendbench.errors import HarnessFault, Unemulable
from ascendbench.grading import assembly
from ascendbench.schemas.findings import NOT_EMULATED, Finding


def host_finding(error: BaseException) -> Finding:
    """For an exception that came out of the user's code. Raises it again if it is a fault of ours."""
    if isinstance(error, HarnessFault):
        raise error
    if isinstance(error, MemoryError):
        raise HarnessFault("There is no memory left for the check. Use smaller inputs.") from error
    if isinstance(error, AttributeError) and "'_OpNamespace'" in str(error):
        raise HarnessFault(
            f"An operator of torch.ops is not there: {error}. One that the test file itself registers needs "
            "`tab exec -m pytest`, and a native one needs a card."
        ) from error
    if isinstance(finding := getattr(error, "finding", None), Finding):
        if finding.kind == NOT_EMULATED:
            raise Unemulable(str(finding))
        return finding
    file, line = raising_line(error) or (None, None)
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    return Finding(kind="host_error", message=assembly.abridged(message), file=file, line=line)

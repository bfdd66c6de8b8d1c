"""Takes down what the host code and `tl.static_print` write while a port is recorded."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import FrameType

from ascendbench.schemas.printed import Printed
from ascendbench.submissions.layout import SOLUTION


def show(text: str) -> None:
    """Print in the port's place."""
    sys.stdout.write(text)


def _is_for_the_port(writer: FrameType) -> bool:
    return writer.f_code.co_filename == SOLUTION or writer.f_code is show.__code__


class _Copying(io.TextIOBase):
    """The real stream gets the text too, since that is all that is left of a process that dies."""

    def __init__(self, printed: Printed | None) -> None:
        self._printed = printed

    def write(self, text: str) -> int:
        if self._printed and sys.__stdout__:
            # Triton and torch print too.
            if self._printed.source == "static_print" or _is_for_the_port(sys._getframe(1)):
                self._printed.add(text.encode(errors="replace").decode())
            sys.__stdout__.write(text)
        return len(text)

    def flush(self) -> None:
        if sys.__stdout__:
            sys.__stdout__.flush()


@contextmanager
def printing_to(printed: Printed | None) -> Iterator[None]:
    """With None, the text is dropped."""
    stream = _Copying(printed)
    with redirect_stdout(stream), redirect_stderr(stream if printed is None else sys.stderr):
        yield

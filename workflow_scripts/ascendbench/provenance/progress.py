"""How many ports a run has graded. Shards may be on other machines, so each tells by the size of a file."""

from __future__ import annotations

import re
import shutil
import sys
import threading
import time
from contextlib import suppress

from ascendbench.common.files import digest
from ascendbench.provenance.records import STATE

LINE = re.compile(r"Graded ([\d,]+) of ([\d,]+) ports")
_TALLIES = STATE / "graded"
# In seconds. Between these two, a pause is a share of the time so far.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 2.0, 60.0
_PAUSE_SHARE = 1 / 30
_MOST_SECONDS_SHOWN = 90


def tally(shard: str) -> None:
    with suppress(OSError), (_TALLIES / digest(shard)).open("ab") as marks:
        marks.write(b".")


def report_until_exit(total: int) -> None:
    """Print a line now and then, more rarely as the run goes on."""
    shutil.rmtree(_TALLIES, ignore_errors=True)
    _TALLIES.mkdir(parents=True, exist_ok=True)
    threading.Thread(target=_report, args=[total], daemon=True).start()


def _report(total: int) -> None:
    began = 0.0
    first = told = 0
    pause = _SHORTEST_PAUSE
    while told < total:
        time.sleep(pause)
        done = min(_graded(), total)
        now = time.monotonic()
        if not first:
            # What comes before the first grade, such as a queue, says nothing of the rate.
            began, first = now, done
        pause = min(max((now - began) * _PAUSE_SHARE, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        if done > told:
            left = (total - done) * (now - began) / (done - first) if done > first else None
            print(line_for(done, total, left), file=sys.stderr, flush=True)
            told = done


def _graded() -> int:
    try:
        return sum(path.stat().st_size for path in _TALLIES.iterdir())
    except OSError:
        return 0


def line_for(done: int, total: int, seconds_left: float | None) -> str:
    graded = f"Graded {done:,} of {total:,} ports"
    if not seconds_left:
        return f"{graded}."
    if seconds_left < _MOST_SECONDS_SHOWN:
        return f"{graded}; about {max(seconds_left, 1):.0f} s left."
    hours, minutes = divmod(round(seconds_left / 60), 60)
    left = f"{hours} h {minutes} min" if hours else f"{minutes} min"
    return f"{graded}; about {left} left."

"""A fault of ours or of the machine is an inconclusive verdict, and never the port's failure."""

import pickle

from ports import example, grade

from ascendbench.executor.lowering import UnsupportedOp
from ascendbench.trace.files import TRACE


def test_a_bug_in_the_grader(grader, monkeypatch):
    monkeypatch.setattr("ascendbench.grading.stages.check_on_device", lambda *_: {}["lost"])
    verdict = grade(grader, "L1_12", example("L1_12"), "narrow")
    assert (verdict.outcome, verdict.reason) == ("inconclusive", "The grader failed: KeyError('lost')")


def test_a_disk_that_is_full_when_the_trace_is_written(grader):
    full_disk = f"""
import errno, os, pathlib
def write_text(path, text):
    assert path.name == {TRACE!r}
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
pathlib.Path.write_text = write_text
"""
    verdict = grade(grader, "L1_12", example("L1_12") + full_disk, "narrow")
    assert verdict.outcome == "inconclusive" and "Free some space" in verdict.reason


def test_a_missing_op_is_named_once_after_leaving_a_fork():
    error = pickle.loads(pickle.dumps(UnsupportedOp("the op tt.new")))
    assert str(error) == "the op tt.new is not supported by the CPU executor."

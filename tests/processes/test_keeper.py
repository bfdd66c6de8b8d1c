import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from leftovers import survivors

from ascendbench.errors import HarnessFault, TabError
from ascendbench.processes.forking import ChildCrash, ChildTimeout, call_forked
from ascendbench.processes.programs import Program, ResourceLimits, run_program
from ascendbench.processes.server import Server

# Leaves a daemon and a file, and says where.
UNTIDY = 'setsid sleep 60 & touch "$TMPDIR/file"; echo $! "$TMPDIR" > "$0"; '
ECHO = """
import os
from ascendbench.errors import TabError
from ascendbench.processes.server import serve
def answer(request):
    print("this is no reply")
    if "refuse" in request:
        raise TabError("refused")
    return {"pid": os.getpid(), "share": 1 / request["by"]}
serve(answer)
"""


def is_clean(note):
    pid, folder = note.read_text().split(maxsplit=1)
    return not psutil.pid_exists(int(pid)) and not Path(folder.strip()).exists()


@pytest.mark.parametrize(
    ("ending", "code", "timed_out"), [("exit 3", 3, False), ("kill -SEGV $$", -11, False), ("wait", -9, True)]
)
def test_a_program_leaves_nothing_however_it_ends(tmp_path, ending, code, timed_out):
    found = run_program(["sh", "-c", UNTIDY + f"echo bye; {ending}", tmp_path / "note"], seconds=2)
    assert (found.code, found.timed_out, found.output) == (code, timed_out, "bye\n")
    assert is_clean(tmp_path / "note")


def test_a_program_leaves_nothing_when_its_callers_group_is_killed(tmp_path):
    command = ["sh", "-c", UNTIDY + "wait", "note"]
    call = f"from ascendbench.processes.programs import run_program; run_program({command}, seconds=60)"
    with subprocess.Popen([sys.executable, "-c", call], cwd=tmp_path, start_new_session=True) as caller:
        while not (tmp_path / "note").exists() or not (tmp_path / "note").read_text():
            assert caller.poll() is None
            time.sleep(0.01)
        started = psutil.Process(caller.pid).children(recursive=True)
        os.killpg(caller.pid, signal.SIGKILL)
    assert not survivors(started) and is_clean(tmp_path / "note")


def test_with_grace_a_program_may_finish_cleaning_up():
    script = "trap 'sleep 0.2; echo cleaned; exit 5' INT; echo ready; while :; do sleep 0.05; done"
    program = Program(["sh", "-c", script], grace=30, stdout=subprocess.PIPE, text=True)
    with program.stdout:
        assert program.stdout.readline() == "ready\n"
        assert (program.end().code, program.stdout.read()) == (5, "cleaned\n")


def test_a_limit_on_cpu_time_is_a_time_out():
    limits = ResourceLimits(cpu_seconds=1, memory_kib=1 << 20, file_blocks=100)
    assert run_program(["sh", "-c", "while :; do :; done"], seconds=60, limits=limits, kept=False).timed_out


def test_a_missing_program_is_named():
    assert "Cannot start no-such-program" in run_program(["no-such-program"], seconds=60).output
    with pytest.raises(HarnessFault, match="Cannot start no-such-program"):
        run_program(["no-such-program"], seconds=60, kept=False)


def test_no_compiler_or_folder_outlives_a_kept_call(tmp_path):
    def work():
        tool = subprocess.Popen(["sleep", "60"], start_new_session=True)
        (tmp_path / "note").write_text(f"{tool.pid} {tempfile.mkdtemp()}")
        tool.wait()

    with pytest.raises(ChildTimeout):
        call_forked(work, seconds=2, kept=True)
    assert is_clean(tmp_path / "note")
    assert call_forked(lambda: 7, seconds=60, kept=True) == 7
    with pytest.raises(ChildCrash, match="status 3"):
        call_forked(lambda: os._exit(3), seconds=60, kept=True)


def test_a_server_stays_warm_hands_errors_on_and_is_started_again():
    server = Server("echo", [sys.executable, "-c", ECHO], os.environ)
    first, scratch = server.ask({"by": 2}), server.scratch()
    with pytest.raises(TabError, match="refused"):
        server.ask({"refuse": True})
    assert server.ask({"by": 2}) == first and first["share"] == 0.5 and scratch.is_dir()
    with pytest.raises(HarnessFault, match="The echo stopped: ZeroDivisionError"):
        server.ask({"by": 0})
    assert server.ask({"by": 2})["pid"] != first["pid"] and not scratch.exists()
    server.close()

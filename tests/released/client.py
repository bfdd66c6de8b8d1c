"""A program written against release 3fbd7de. It uses each import path and flag that that manual names.

    python client.py SCRATCH_FOLDER

Never edit it to make it pass: it stands for the programs that users have written.
"""

import importlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

STORED = Path(__file__).absolute().parent / "stored"
GATHER, NORM = "L1_05_gather_block_tables", "L1_12_rms_norm"
RIGHT, WRONG = (STORED / "ports" / task / "solution.py" for task in (GATHER, NORM))

# The modules that the table of file formats names, with their schemas, and those that tasks import.
NAMES = {
    "settings": "Settings load_settings",
    "corpus.vendoring.slicer": "Slice",
    "corpus.vendoring.stand_ins": "",
    "corpus.shapes": "Shapes CaseWork",
    "corpus.status": "TaskStatus Corpus",
    "corpus.audit.results": "TaskAudit Audit",
    "grading.verdict": "Verdict ShapeResult KernelResult DroppedConfiguration",
    "tuning.shortlist": "Prefilter CaseShortlist Entry Ranked Dropped Space",
    "profiling.measurement": "Measurement CaseMeasurement ConfigurationResult Timing CaseCheck KernelDetail",
    "scoring.score": "Score TaskScore CaseScore Basis",
    "survival.results": "Survival TaskSurvival",
    "provenance.records": "Record",
    "provenance.recipes": "",
    "corpus.authoring": "Draw Inputs Kernels Outputs Partial PointerTable cdiv",
}
FLAGS = {
    "compare": "--threshold --allow-unlike --json",
    "cross-check": "--kernels --jobs --out --config",
    "doctor": "--config",
    "exec": "--dialect --check --soc --report -m",
    "init-solution": "--out --config",
    "l0 audit": "--arch --m --n --k --bytes-a --bytes-b --bytes-c --row-align --allow-a --allow-b "
    "--allow-dbc --peel --pad --json",
    "l0 choose": "--arch --constants --top --bytes-a --bytes-b --bytes-c --row-align --allow-a --allow-b "
    "--allow-dbc --peel --pad --json",
    "l0 fit": "--arch --constants --out --json",
    "list": "--level --category",
    "new-task": "--launcher --level --category --list --config",
    "package": "--out --task --submitter --triton-ascend-version --cann-version --mode",
    "read-profile": "--soc --top --json",
    "run": "--solution --backend --soc --out --watch --config",
    "run-suite": "--solutions-root --tasks --backend --soc --cores --out --workdir --config",
    "show": "--json --config",
    "submit": "--endpoint --timeout --retries",
    "tune": "--solution --top --cost-model --soc --all --measured --out --config",
    "validate-submission": "",
    "validate-tasks": "--strict --config",
    "verify": "--workdir",
}
TTIR = """module {
  tt.func public @one(%arg0: !tt.ptr<i32>) attributes {noinline = false} {
    %one = arith.constant 1 : i32
    tt.store %arg0, %one : !tt.ptr<i32>
    tt.return
  }
}
"""
SCRIPT = """import torch, torch_npu, triton, triton.language as tl
@triton.jit
def fill(out):
    tl.store(out + tl.arange(0, 8), 1.0)
fill[(1,)](torch.zeros(8).npu())
"""
PROFILE = "Op Name,Task Type,Task Start Time(us),Task Duration(us)\nkernel,AI_VECTOR_CORE,1,5.5\n"


def tab(*arguments, code=0):
    command = [sys.executable, "-m", "ascendbench.cli", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == code, (arguments, done.stdout, done.stderr)
    return done.stdout


def read(name):
    return json.loads(Path(name).read_text())


def names():
    for module, members in NAMES.items():
        imported = importlib.import_module(f"ascendbench.{module}")
        assert all(hasattr(imported, member) for member in members.split()), module
    for line in (STORED / "task_imports.txt").read_text().splitlines():
        exec(line, {})
    for command, flags in FLAGS.items():
        listed = tab(*command.split(), "--help").replace(",", " ").split()
        assert set(flags.split()) <= set(listed), command
    assert "tab" in tab("--version")


def functions():
    import torch

    import ascendbench
    from ascendbench.ascend.chips import chip
    from ascendbench.ascend.compiler import check_kernel
    from ascendbench.ascend.kernel_rules import judge_kernel
    from ascendbench.errors import TabError
    from ascendbench.frontend.target import Kernel
    from ascendbench.grading.verdict import Verdict
    from ascendbench.integrity.process_isolation import Limits, call_forked, probe, run_isolated
    from ascendbench.profiling.reader import read_launches, read_profile
    from ascendbench.tuning.l0.choose import dot_cost

    outcome = run_isolated(lambda: print("hello"), scratch=Path("sandbox"), limits=Limits(seconds=60))
    assert (outcome.status, outcome.output, outcome.isolation) == ("ok", "hello\n", probe().level)
    assert call_forked(lambda: 7, seconds=60) == 7

    verdict = ascendbench.grade("L1_05", str(RIGHT))
    assert isinstance(verdict, Verdict) and (verdict.passed, verdict.ascend_status) == (True, "ok")
    verdict = ascendbench.grade(task="L1_12", solution=WRONG.read_text(), soc=None, config={"tasks": None})
    assert not verdict.passed and not verdict.inconclusive and "wrong" in str(verdict.findings[0])
    try:
        ascendbench.grade("no task", RIGHT, soc="910B4", config=STORED / "config.yaml")
    except TabError as error:
        assert "no task" in str(error)
    else:
        raise AssertionError("an unknown task was graded")

    assert ascendbench.tolerance.compare(torch.ones(3), torch.ones(3), tolerance="elementwise").passed
    assert ascendbench.manifest.SolutionManifest(task_id=NORM).submitter == "anonymous"
    kernel = Kernel(name="one", ttir=TTIR, parameters=["out"])
    assert check_kernel(kernel, chip()).findings == judge_kernel(kernel, chip("910B2")).findings == []
    assert dot_cost(128, 128, 128, 2, "a2a3", None).wall > 0
    Path("op_summary.csv").write_text(PROFILE)
    assert [launch.duration_us for launch in read_launches(Path("op_summary.csv"))] == [5.5]
    assert read_profile(Path("op_summary.csv")) is not None


class Inbox(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"received")

    def log_message(self, *_):
        pass


def commands():
    config = ("--config", STORED / "config.yaml")
    tab("doctor", *config)
    assert NORM in tab("list", "--level", 1)
    assert json.loads(tab("show", "L1_05", "--json"))["task_id"] == GATHER
    tab("init-solution", "L1_05", "--out", "stub")
    tab("validate-tasks", "--strict", "L1_05")
    tab("run", "L1_05", "--solution", RIGHT, "--backend", "cpu", "--soc", "910B2", "--out", "v.json", *config)
    assert read("v.json")["passed"]
    tab("run", "L1_12", "--solution", WRONG, code=1)
    options = ("--top", 2, "--cost-model", "builtin", "--all", "--out", "t.json")
    measured = STORED / "results/submissions/ports" / GATHER / "profile.json"
    tab("tune", "L1_05", "--solution", RIGHT, "--measured", measured, *options)
    assert read("t.json")["status"] == "ok"
    Path("script.py").write_text(SCRIPT)
    tab("exec", "--dialect", "ascend", "--check", "--soc", "910B4", "--report", "r.json", "-m", "script")
    assert read("r.json")["launches"][0]["kernel"] == "fill"
    tab("l0", "choose", 256, 256, 256, "--allow-a", "--allow-b", "--allow-dbc", "--top", 3)
    tab("l0", "audit", "a2a3", "a5", "--m", 64, "--n", 64, "--k", 64)
    Path("op_summary.csv").write_text(PROFILE)
    assert json.loads(tab("read-profile", "op_summary.csv", "--json", "--top", 1))["rows"] == 1

    shutil.copytree(STORED / "ports", "ports")
    claims = ("--submitter", "team", "--cann-version", "8.5.0", "--triton-ascend-version", "3.2.0")
    tab("package", "ports", "--out", "ports.tar.gz", "--mode", "model", *claims)
    tab("validate-submission", "ports.tar.gz")
    with HTTPServer(("127.0.0.1", 0), Inbox) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        assert "received" in tab("submit", "ports.tar.gz", "--endpoint", endpoint, "--timeout", 60)
    suite = ("--solutions-root", STORED / "ports.zip", "--tasks", "L1_05", "--cores", 2)
    tab("run-suite", *suite, "--workdir", "work", "--out", "score.json")
    assert read("score.json")["passed"] == 1
    tab("verify", "--workdir", "work")
    changes = tab("compare", "score.json", "work/results/submissions/ports", "--threshold", 5, "--json")
    assert json.loads(changes)["changes"] == []


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    for part in sys.argv[2:] or ("names", "functions", "commands"):
        globals()[part]()

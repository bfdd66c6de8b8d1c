"""The ports whose verdicts the declared versions stand for, and the file that holds them.

    PYTHONPATH=tests python tests/versions/fixed_ports.py

writes the file again. It refuses to note a change for which no version was raised.
"""

import json
import sys
from pathlib import Path

from ports import EXAMPLES, example, grade

from ascendbench import versions
from ascendbench.common.files import write_json
from ascendbench.corpus import catalogue
from ascendbench.corpus.listing import entries
from ascendbench.corpus.suites import named_suites
from ascendbench.grading.session import Grader
from ascendbench.settings import load_settings

FILE = Path(__file__).with_name("declared.json")
RESULT, RETURN, FIRST = "x * scale * weight", 'return {"output": output}', '    x = inputs["input"]\n'
# Edits to the worked RMS norm, graded on one small case: a port for each rule, and some beside each limit.
EDITS = {
    **{f"{share} too large": (RESULT, f"{RESULT} * {1 + share}") for share in (0.0005, 0.001, 0.002, 0.004)},
    "unmasked load": ("weight_ptr + columns, mask=inside, other=0.0", "weight_ptr + columns"),
    "no other": (", mask=columns < hidden, other=0.0", ", mask=columns < hidden"),
    "last row unwritten": ("output, rows, hidden", "output, rows - 1, hidden"),
    "input overwritten": ("tl.store(out_ptr", "tl.store(x_ptr"),
    "fp64": (RESULT, f"({RESULT}).to(tl.float64)"),
    "large tile": (
        "    lanes =",
        "    tl.store(out_ptr + tl.arange(0, 1 << 17), 0.0, rows < 0)\n    lanes =",
    ),
    "host copy": (RETURN, 'return {"output": output.clone()}'),
    "host cast": (RETURN, 'return {"output": output.float().to(output.dtype)}'),
    "host cast through fp64": (RETURN, 'return {"output": output.double().to(output.dtype)}'),
    "host arithmetic": (RETURN, 'return {"output": output * 1}'),
    "host read": (RETURN, f"output[0, 0].item(); {RETURN}"),
    "host print": (RETURN, f"print(output[0]); {RETURN}"),
    "wrong key": (RETURN, 'return {"out": output}'),
    "no launch": (FIRST, f'    return {{"output": torch.zeros_like(inputs["input"])}}\n{FIRST}'),
    "forbidden import": ("import torch", "import socket, torch"),
}
PORTS = [*(folder.name for folder in sorted(EXAMPLES.iterdir())), *EDITS]


def graded(grader, name):
    """What a score rests on. No wording is in it."""
    if name in EDITS:
        verdict = grade(grader, "L1_12", example("L1_12", EDITS[name]), "narrow")
    else:
        verdict = grader.grade_source(name, example(name))
    return {
        "versions": {
            "grader": versions.GRADER,
            "task": versions.of_task(catalogue.locate(verdict.task_id))[0],
        },
        "outcome": verdict.outcome,
        "errors": sorted({error.kind for error in verdict.errors}),
        "cases": " ".join(result.shape_id for result in verdict.shape_results if result.correctness_passed),
    }


def tasks():
    found = {name: versions.of_task(catalogue.locate(name)) for name in catalogue.task_ids()}
    return {
        name: {"versions": {"task": version}, "substance": hashed}
        for name, (version, hashed) in found.items()
    }


def suites():
    return {
        name: {"versions": {"suite": version}, "substance": versions.of_corpus(entries(listed))}
        for name, (version, listed) in named_suites().items()
    }


def declared():
    return json.loads(FILE.read_text()) if FILE.exists() else {}


def is_undeclared(was, now):
    return was is not None and was != now and was["versions"] == now["versions"]


if __name__ == "__main__":
    with Grader(load_settings(), threads=2) as warm:
        today = {
            **{f"port {name}": graded(warm, name) for name in PORTS},
            **{f"task {n}": t for n, t in tasks().items()},
            **{f"suite {n}": s for n, s in suites().items()},
        }
    if changed := [name for name in today if is_undeclared(declared().get(name), today[name])]:
        sys.exit(f"These changed, and no version did: {', '.join(changed)}. See docs/scoring.md.")
    write_json(FILE, today)

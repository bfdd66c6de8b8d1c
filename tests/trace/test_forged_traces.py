"""A candidate can leave any files as its trace. Whatever they hold, the grade ends as a verdict."""

import copy
import json
import math
import tempfile
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from ports import assert_passes, example, grade, narrowed, rejection

from ascendbench.grading.recording import record
from ascendbench.integrity.process_isolation import Outcome
from ascendbench.toolchain.installation import Toolchain
from ascendbench.trace.files import CONSTANTS, TRACE, BadTrace, Recording

pytestmark = pytest.mark.slow

# Has a step of each kind that the task allows: a constant, a copy, a tuned launch and a plain one.
PORT = example(
    "L1_12",
    ("torch.empty_like(x)", "torch.zeros_like(x); x = x.clone()"),
    ("MAX_BLOCK = 4096", "MAX_BLOCK = 4096\nCONFIGS = [triton.Config({'BLOCK': 128})]"),
    (
        '    return {"output"',
        "    tuned = triton.autotune(CONFIGS, key=[])(rms_norm_kernel)\n"
        '    tuned[(1,)](x, inputs["weight"], output, 2, hidden, 1e-6)\n'
        '    return {"output"',
    ),
)
ODD_VALUES = [
    *(None, True, [], {}, [[]], "", "x" * 300, "\x1b[2J", "\ud800", "float64", "bool", "uint64", "copy"),
    *(0, 1, 2, 3, -1, 126, 128, 2**16, 2**31 - 1, 2**31, 2**40 - 1, 2**63, 2**64, 10**400),
    *(0.5, 1e300, math.nan, math.inf),
]


def seeded(examples):
    return settings(derandomize=True, database=None, deadline=None, max_examples=examples)


@pytest.fixture(scope="module")
def honest(grader):
    task = narrowed("L1_12", ("narrow",))
    recording = record(grader.server, task, PORT, task.spec.cases, grader.settings).recording
    document = json.loads(json.dumps(recording.trace.model_dump()))
    return SimpleNamespace(document=document, constants=safetensors.numpy.save(recording.constants))


def write(folder, trace, constants):
    (folder / TRACE).write_bytes(trace if isinstance(trace, bytes) else json.dumps(trace).encode())
    (folder / CONSTANTS).write_bytes(constants)


def graded(trace, constants, task="L1_12", cases="narrow", **limits):
    def run(folder, settings, hidden):
        write(folder, trace, constants)
        return Outcome(status="ok", detail="", output="", isolation="full")

    forger = SimpleNamespace(
        server=SimpleNamespace(dialect="ascend", run=run, scratch=tempfile.gettempdir),
        toolchain=Toolchain.pinned(),
    )
    return grade(forger, task, "", cases, static_check=False, limits={"replay_seconds": 0.2, **limits})


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutated(document, random):
    document = copy.deepcopy(document)
    for _ in range(random.randint(1, 2)):
        node, key = random.choice(list(places(document)))
        # Mostly a value of the same type, since the schema alone stops the others.
        alike = [value for value in ODD_VALUES if type(value) is type(node[key])]
        other, other_key = random.choice(list(places(document)))
        how = random.random()
        if how < 0.1:
            del node[key]
        else:
            odd = random.choice(alike if alike and how < 0.8 else ODD_VALUES)
            node[key] = copy.deepcopy(other[other_key] if how < 0.2 else odd)
    return document


def test_the_unchanged_trace_passes(honest):
    assert [step["op"] for step in honest.document["cases"][0]["steps"]] == [
        "copy",
        "constant",
        "launch",
        "tuned",
    ]
    assert_passes(graded(honest.document, honest.constants, replay_seconds=30))


@seeded(120)
@given(st.randoms(use_true_random=True))
def test_a_mutated_trace_ends_as_a_verdict(honest, random):
    verdict = graded(mutated(honest.document, random), honest.constants)
    assert verdict.passed or (verdict.reason.isprintable() and 0 < len(verdict.reason) < 2100)
    # Only TTIR that we cannot read may be put down to us. A crashed replay would be too.
    assert not verdict.inconclusive or "TTIR" in verdict.reason
    assert json.loads(verdict.model_dump_json())["passed"] == verdict.passed


@seeded(300)
@given(random=st.randoms(use_true_random=True))
def test_damaged_files_are_read_or_refused(honest, tmp_path_factory, random):
    files = [bytearray(json.dumps(mutated(honest.document, random)).encode()), bytearray(honest.constants)]
    if random.random() < 0.7:
        files[0] = bytearray(json.dumps(honest.document).encode())
        content = random.choice(files)
        start = random.randrange(len(content))
        content[start : start + random.choice([0, 1, 1, 1, 9999])] = random.randbytes(random.randint(0, 2))
    folder = tmp_path_factory.getbasetemp()
    write(folder, *map(bytes, files))
    try:
        assert len(Recording.read(folder).fingerprint()) == 64
    except BadTrace as error:
        assert str(folder) not in str(error)


def forged(honest, **changes):
    """The trace with its first step, the copy, changed."""
    document = copy.deepcopy(honest.document)
    step = document["cases"][0]["steps"][0]
    for side, change in changes.items():
        step[side] |= change
    return document


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"source": {"offset": 1}}, "a view leaves its buffer"),
        ({"source": {"dtype": "float32"}}, "a view leaves its buffer"),
        ({"source": {"strides": [-127, 1]}}, "greater than or equal to 0"),
        ({"source": {"buffer": 99}}, "a view has no buffer"),
        ({"source": {"shape": [2**30, 2**30], "strides": [0, 0]}}, "a view is too large"),
        ({"target": {"shape": [9999, 9999], "strides": [1, 1]}}, "target overlaps itself"),
    ],
)
def test_a_view_stays_inside_its_buffer(honest, changes, words):
    rejection(graded(forged(honest, **changes), honest.constants), "bad_trace", words)


def test_an_input_cannot_be_made_larger(honest):
    document = forged(honest, source={"offset": 1})
    document["cases"][0]["buffers"][0] += 2
    rejection(graded(document, honest.constants), "bad_trace", "its inputs are not the case's")


@pytest.mark.parametrize(
    ("trace", "words"),
    [(b"[" * 100_000, "not valid JSON"), (b'{"kernels": [], "cases": []}', "its cases are not")],
)
def test_files_that_are_no_trace(honest, trace, words):
    rejection(graded(trace, honest.constants), "bad_trace", words)


def test_constants_are_bytes(honest):
    constants = safetensors.numpy.save({"spare": np.zeros((2, 2), np.float32)})
    rejection(graded(honest.document, constants), "bad_trace", "not a string of bytes")


def test_a_failure_cannot_be_forged_into_a_warning(honest):
    document = copy.deepcopy(honest.document)
    document["cases"][0]["failure"] = {"kind": "unsupported", "severity": "warning", "message": "\x1b[2Jours"}
    assert rejection(graded(document, honest.constants), "unsupported").message == "case narrow: [2Jours"

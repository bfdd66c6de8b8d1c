import json

import pytest
from ports import example

from ascendbench.errors import TabError
from ascendbench.submissions import json_lines
from ascendbench.submissions.archive import package, read_submission
from ascendbench.submissions.configured import Submission

NORM, SILU = "L1_12_rms_norm", "L2_04_silu_and_mul"
GOOD = json.dumps({"task_id": "L1_12", "completion": "好\u2028的", "model": "m"}, ensure_ascii=False)


def opened(tmp_path, *lines, name="run.jsonl"):
    path = tmp_path / name
    path.write_text("".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines))
    return Submission.open(path)


def test_samples_without_a_name_take_the_free_numbers(tmp_path):
    rows = [("L1_12", None), ("L2_04", None), ("l1_12", 0), (NORM, None), (NORM, 2.0), (NORM, "")]
    found = opened(
        tmp_path, *({"task_id": task, "sample": sample, "completion": ""} for task, sample in rows)
    )
    assert (found.name, found.problems) == ("run", [])
    assert list(found.ports) == [f"{NORM}/1", f"{SILU}/0", *(f"{NORM}/{n}" for n in (0, 3, 2, 4))]


def test_any_name_of_a_sample_gets_a_folder_of_its_own(tmp_path):
    names = [
        "a/b",
        "a_b",
        "../..",
        "..",
        "{x}",
        "长" * 200,
        "verdict.json",
        "solution.py",
        " a",
        "a",
        "\ud800",
    ]
    found = opened(tmp_path, *({"task_id": NORM, "sample": name, "completion": ""} for name in names))
    folders = [port.removeprefix(f"{NORM}/") for port in found.ports]
    assert len(folders) == len(names) and [line.sample for line in found.lines.values()] == names
    assert all("/" not in name and name[0] != "." and len(name.encode()) <= 80 for name in folders)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"task_id": "L1_12", "completion": "cut', "not valid JSON"),
        ("[1]", "no JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ({"task_id": "L1_12", "response": ""}, "'completion' is missing. It has 'task_id', 'response'"),
        ({"task_id": 12, "completion": ""}, "must be text"),
        ({"task_id": "L9_99", "completion": ""}, "no task 'L9_99'"),
        ({"task_id": "tasks/L1_12_rms_norm", "completion": ""}, "no task"),
        ({"task_id": "a\0" * 3000, "completion": ""}, "no task"),
        ({"task_id": "a" * 3000, "completion": ""}, "no task"),
        ({"task_id": "L1_12", "completion": 5}, "must be text"),
        ({"task_id": "L1_12", "sample": [1], "completion": ""}, "whole number or text"),
        ({"task_id": "L1_12", "sample": "7", "completion": ""}, "line 1 is the sample '7'"),
        ("\0\0", "NUL"),
        ("x" * 300_000, "longer than the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_line_is_named_and_loses_no_other(tmp_path, monkeypatch, line, words):
    monkeypatch.setattr(json_lines, "MAX_LINE_BYTES", 120_000)
    found = opened(tmp_path, {"task_id": NORM, "sample": 7, "completion": "a"}, "", line, GOOD)
    (problem,) = found.problems
    assert problem.startswith("run.jsonl:3: ") and words in problem
    assert [found.completion(port.path) for port in found.ports.values()] == ["a", "好\u2028的"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_it_is_read_as_people_save_it(tmp_path, encoding, end):
    (path := tmp_path / "RUN.JSONL").write_bytes(end.join([GOOD, GOOD]).encode(encoding))
    found = Submission.open(path)
    assert [found.completion(port.path) for port in found.ports.values()] == ["好\u2028的"] * 2


def test_a_file_with_no_sample_says_what_a_line_is(tmp_path):
    with pytest.raises(TabError, match=r"holds no sample. run.json:1: .*Each line must be one object"):
        opened(tmp_path, f"[{GOOD}]", name="run.json")


def test_a_file_that_changes_during_a_run_blames_no_port(tmp_path):
    found = opened(tmp_path, GOOD, name="run.txt")
    found.origin.write_text(GOOD.replace("好", "坏"))
    with pytest.raises(OSError, match="has changed since"):
        found.text(found.ports[f"{NORM}/0"].path)


def test_it_is_packed_and_validated_with_every_sample(tmp_path):
    port = example("L1_12")
    found = opened(tmp_path, {"task_id": NORM, "completion": f"```python\n{port}```"}, GOOD, "{")
    packed = package(found.origin, tmp_path / "run.tar.gz", submitter="us")
    assert [(item.sample, item.source.decode()) for item in packed.ports] == [("0", port), ("1", "")]
    assert (packed.ports[0].manifest.mode, len(packed.problems)) == ("model", 1)
    assert Submission.open(tmp_path / "run.tar.gz").ports.keys() == found.ports.keys()
    assert read_submission(found.origin).problems == found.problems

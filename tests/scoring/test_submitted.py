import pytest
from made_up_results import measurement, passed, score_of

from ascendbench.common.files import digest
from ascendbench.scoring.submitted import submitted
from ascendbench.settings import load_settings
from ascendbench.submissions.archive import package
from ascendbench.submissions.claims import enclosures_digest
from ascendbench.submissions.configured import Submission

TASK, SOURCE = "L1_12_rms_norm", "import triton\n"
CLAIM = score_of(passed("A", 100)).model_dump_json()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ports" / TASK).mkdir(parents=True)
    (tmp_path / "ports" / TASK / "solution.py").write_text(SOURCE)
    return tmp_path / "ports"


def received(origin):
    return submitted(Submission.open(origin), {TASK: passed(TASK, 1000)}, load_settings())


def test_a_score_in_the_folder_or_beside_the_archive_is_self_reported(folder):
    without = enclosures_digest(Submission.open(folder))
    assert (received(folder).self_reported, received(folder).sources) == (None, {TASK: SOURCE})
    package(folder, folder.with_name("ports.zip"))
    for path in (folder / "score.json", folder.with_name("ports.zip.score.json")):
        path.write_text(CLAIM)
    for origin in (folder, folder.with_name("ports.zip")):
        assert received(origin).self_reported.model_dump_json() == CLAIM
    assert enclosures_digest(Submission.open(folder)) != without


def test_a_profile_beside_a_port_is_scored_as_a_claim_only_for_that_source(folder):
    profile = measurement(TASK, 200, solution_sha256=digest(SOURCE))
    (folder / TASK / "profile.json").write_text(profile.model_dump_json())
    assert [task.s_t for task in received(folder).self_reported.tasks if task.samples] == [0.5]
    (folder / TASK / "solution.py").write_text(SOURCE + "# edited\n")
    assert received(folder).self_reported is None
    assert "another version" in received(folder).problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "{",
        CLAIM.replace('"correctness_coverage":0.25', '"correctness_coverage":NaN'),
        CLAIM.replace('"ports"', r'"\ud800"'),
    ],
    ids=["not JSON", "NaN", "half a character"],
)
def test_a_bad_claim_is_left_out_with_a_reason(folder, text):
    (folder / "score.json").write_text(text)
    result = received(folder)
    assert (result.self_reported, len(result.problems)) == (None, 1)
    assert str(folder) not in result.problems[0]

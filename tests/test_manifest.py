import pytest

from ascendbench.errors import TabError
from ascendbench.manifest import SolutionManifest, write_fresh_manifest


@pytest.mark.parametrize("typed", ["8.5", "8.10", "010", "1e-3", "8.5.RC1", "2025-01-02", "no", "1:30"])
def test_values_read_as_typed_and_survive_a_round_trip(typed):
    manifest = SolutionManifest.parse(f"task_id: T\ncann_version: {typed}\nsubmitter: {typed}", "m")
    assert manifest.cann_version == manifest.submitter == typed
    assert SolutionManifest.parse(manifest.to_yaml(), "m") == manifest


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_manifest_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "manifest.yaml"
    path.write_bytes("# 注释\r\ntask_id: T\r\nsubmitter: 算子\u3000小组\r\nmode:\r\n".encode(encoding))
    assert SolutionManifest.load(path) == SolutionManifest(task_id="T", submitter="算子 小组")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "key: value"),
        ("submitter: a", "'task_id' is missing"),
        ("task_id: T\nsubmiter:", "unknown key 'submiter'"),
        ("task_id: T\ntask_id: U", "repeated"),
        ("task_id: T\nmode: robot", "'human'"),
        ("task_id: T\nschema_version: 2", "version 1, not 2"),
        ('task_id: T\nsubmitter: "\\e[2J"', "printable"),
        ("task_id: &a T\nsubmitter: *a", "m:2: .* no aliases"),
        ("task_id: !!bool T", "tags"),
        pytest.param("task_id: " + "[" * 16_000, "nest", id="deep"),
    ],
)
def test_a_mistake_gets_one_message(text, words):
    with pytest.raises(TabError, match=words):
        SolutionManifest.parse(text, "m")


def test_a_fresh_manifest_loads_and_never_replaces_one(tmp_path):
    path = write_fresh_manifest(tmp_path, "T", cann_version="8.10")
    write_fresh_manifest(tmp_path, "U")
    assert SolutionManifest.load(path) == SolutionManifest(task_id="T", cann_version="8.10")


def test_pasted_text_reads_as_meant():
    text = "```yaml\ntask_id:\u00a0T\nmode：Ｈuman\nsubmitter: 👩\u200d💻 team\n```\n"
    expected = SolutionManifest(task_id="T", mode="human", submitter="👩\u200d💻 team")
    assert SolutionManifest.parse(text, "m") == expected

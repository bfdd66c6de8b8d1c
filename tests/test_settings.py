import pytest

from ascendbench.errors import TabError
from ascendbench.settings import load_settings


def test_a_file_as_windows_saves_it_overrides_single_keys(tmp_path):
    path = tmp_path / "配置 file.yaml"
    path.write_bytes(
        "\ufeff# 注释\r\nsoc: 910b4\r\ntasks: L1_12, l2_04\r\nlimits:\r\n  replay_seconds: 1e2\r\n".encode()
    )
    settings = load_settings(path)
    assert (settings.soc, settings.tasks) == ("Ascend910B4", ["L1_12_rms_norm", "L2_04_silu_and_mul"])
    assert (settings.limits.replay_seconds, settings.limits.memory_mib) == (
        100,
        load_settings().limits.memory_mib,
    )


def test_pasted_text_and_an_emptied_section_mean_what_they_seem_to(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("```yaml\nsoc:\u00a0910B4\ntuning:\n  top：2\nlimits:\n  # memory_mib: 1\n```\n", "utf-8")
    settings = load_settings(path)
    assert (settings.soc, settings.tuning.top, settings.limits) == ("Ascend910B4", 2, load_settings().limits)


def test_a_tilde_means_home_and_other_paths_count_from_the_given_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    given = {"solutions": "~/ports", "tuning": {"l0_constants": "fit.yaml"}}
    settings = load_settings(overrides=given).anchored(tmp_path)
    assert settings.solutions == [tmp_path / "home/ports"]
    assert settings.tuning.l0_constants == tmp_path / "fit.yaml"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("limits: {replay_secs: 1}", "unknown key 'limits.replay_secs'"),
        ("hidden_cases: -1", "hidden_cases"),
        ("limits: {replay_seconds: .inf}", "limits.replay_seconds: .*finite"),
        ("limits:\n\treplay_seconds: 1", ":2: .*Indent with spaces"),
        ("soc: 910B1\nsoc: 910B2", ":2: not valid YAML: key 'soc' is repeated"),
        ("- soc", "must hold `key: value` lines"),
        ("local_files: {vlm: a.tar.gz}", "nothing named 'vlm' is downloaded"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(TabError, match=message):
        load_settings(tmp_path / "config.yaml")


def test_the_secret_comes_from_the_variable_before_the_file_and_is_never_dumped(tmp_path, monkeypatch):
    (tmp_path / "key").write_text("from a file\n")
    settings = load_settings(overrides={"secret_file": tmp_path / "key"})
    assert settings.secret() == "from a file" and "from a file" not in settings.model_dump_json()
    first = settings.secret_id()
    monkeypatch.setenv("TAB_SECRET", "from a variable")
    assert settings.secret() == "from a variable" and settings.secret_id() not in (first, "default")

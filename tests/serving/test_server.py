import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from ports import EXAMPLES, example
from served import served

from ascendbench.cli import main
from ascendbench.errors import HarnessFault, TabError
from ascendbench.integrity.confinement import Isolation
from ascendbench.serving import guard
from ascendbench.serving.client import Client
from ascendbench.settings import load_settings

pytestmark = pytest.mark.slow

TOKEN = "a-token-of-enough-length"
NO_CODE = {"task_id": "L1_05", "completion": "No."}


def slow(seconds):
    """It is rejected once it has slept."""
    source = f"{example('L1_05')}\nimport time\ntime.sleep({seconds})\n1 / 0  # {time.time()}\n"
    return {"task_id": "L1_05", "source": source}


@pytest.fixture(scope="module")
def server():
    with served("--workers", 1, "--queue", 4, "--max-request-mib", 2) as running:
        yield running


def wait_for(server, queued):
    deadline = time.monotonic() + 120
    while server.ask("/health")[1]["queued"] != queued:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_grades_a_completion(server):
    reply = f"Here:\n```python\n{example('L1_05')}```"
    status, answer = server.ask(
        "/grade", {"task_id": "L1_05", "completion": reply, "sample": 3, "model": "m"}
    )
    assert (status, answer["outcome"], answer["sample"]) == (200, "passed", 3)
    assert answer["reward"] > 0.6 and answer["verdict"]["isolation"] == "full"


def test_a_batch_keeps_its_order_and_a_bad_sample_loses_no_other(server):
    samples = [
        NO_CODE,
        {**NO_CODE, "task_id": "L9"},
        {"task_id": "L1_12", "source": "x = 1", "sample": "\ud800"},
    ]
    status, answer = server.ask("/grade/batch", {"samples": samples})
    first, second, third = answer["results"]
    assert (status, first["kind"], third["kind"], third["sample"]) == (
        200,
        "no_code",
        "missing_entry_point",
        "\ud800",
    )
    assert "no task 'L9'" in second["error"]


def test_it_lists_prompts_and_describes_itself(server):
    status, prompt = server.ask("/prompts/L1_12")
    assert status == 200 and "_rms_norm_kernel" in prompt["messages"][1]["content"]
    paths = server.ask("/openapi.json")[1]["paths"]
    assert paths.keys() == {"/health", "/prompts", "/prompts/{task_id}", "/grade", "/grade/batch"}


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/grade", {**NO_CODE, "task_id": str(EXAMPLES.parents[1] / "tasks/L1_12_rms_norm")}, 404, "no task"),
        ("/grade", {"task_id": "L1_05"}, 422, "either `completion` or `source`"),
        ("/grade", {**NO_CODE, "completion": 1}, 422, "must be text"),
        ("/grade", {**NO_CODE, "release": "3.6"}, 422, "grades only for"),
        ("/grade", b"{", 422, "JSON"),
        ("/grade", {"task_id": "L1_05", "source": "#" * (1 << 20 | 1)}, 413, "at most"),
        ("/grade/batch", {"samples": [NO_CODE] * 5}, 413, "4 samples at most"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_request_is_told_why(server, path, body, status, words):
    found, answer = server.ask(path, body)
    assert found == status and words in answer["detail"]


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_large_body_is_refused(server, is_chunked):
    body = [b" " * (1 << 20)] * 3
    assert server.ask("/grade", iter(body) if is_chunked else b"".join(body))[0] == 413


def test_a_web_page_cannot_call_it_by_another_name(server):
    assert server.ask("/grade", NO_CODE, Host="rebound.invalid")[0] == 403


def test_a_full_queue_and_a_killed_worker_lose_nothing(server):
    with ThreadPoolExecutor() as threads:
        batch = threads.submit(server.ask, "/grade/batch", {"samples": [slow(3), *[NO_CODE] * 3]})
        wait_for(server, 4)
        assert server.ask("/grade", NO_CODE)[0] == 429
        patient = threads.submit(Client(server.url).grade, **NO_CODE)
        while not (workers := server.workers()):
            time.sleep(0.05)
        workers[0].kill()
        assert [result["kind"] for result in batch.result()[1]["results"]] == ["host_error", *["no_code"] * 3]
        assert patient.result().kind == "no_code"


def test_a_client_that_leaves_frees_its_places(server):
    before = server.ask("/health")[1]["graded"]
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"))
    body = json.dumps({"samples": [slow(2) for _ in range(4)]})
    connection.request("POST", "/grade/batch", body, {"Content-Type": "application/json"})
    wait_for(server, 4)
    connection.close()
    wait_for(server, 0)
    assert server.ask("/health")[1]["graded"] == before + 1


def test_with_a_token_it_needs_that_and_shows_no_verdict(tmp_path):
    (tmp_path / "config.yaml").write_text("tasks: L1_05")
    with served("--config", tmp_path / "config.yaml", TAB_TOKEN=TOKEN) as server:
        assert [server.ask(path)[0] for path in ("/health", "/prompts")] == [200, 401]
        assert len(server.ask("/prompts", Authorization=f"Bearer {TOKEN}")[1]) == 1
        for wrong in (None, "é"):
            with pytest.raises(TabError, match="401"):
                Client(server.url, wrong).grade(**NO_CODE)
        graded = Client(server.url, TOKEN).grade(**NO_CODE)
        assert (graded.kind, graded.verdict) == ("no_code", None)
    with pytest.raises(HarnessFault, match="Cannot reach"):
        Client(server.url, tries=1).grade(**NO_CODE)


@pytest.mark.parametrize(
    ("token", "secret", "mechanisms", "words"),
    [
        (None, "secret", ["landlock", "seccomp"], "needs a token"),
        ("short", "secret", ["landlock", "seccomp"], "needs a token"),
        (TOKEN, "", ["landlock", "seccomp"], "needs a secret"),
        (TOKEN, TOKEN, ["landlock", "seccomp"], "not the secret"),
        (TOKEN, "secret", ["seccomp"], "needs full isolation"),
    ],
)
def test_another_address_needs_all_three(monkeypatch, token, secret, mechanisms, words):
    monkeypatch.setenv("TAB_SECRET", secret)
    monkeypatch.setattr(guard, "probe", lambda: Isolation(mechanisms=mechanisms))
    guard.require_safe("::1", token, load_settings())
    with pytest.raises(TabError, match=words):
        guard.require_safe("0.0.0.0", token, load_settings())


def test_the_command_refuses_before_it_listens(monkeypatch):
    monkeypatch.setattr(guard, "listening", lambda *_: pytest.fail("It was about to listen."))
    result = CliRunner().invoke(main, ["serve", "--host", "0.0.0.0"], env={"TAB_TOKEN": None})
    assert result.exit_code == 2 and "TAB_TOKEN" in result.output

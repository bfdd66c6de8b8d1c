import http.server
import socket
import threading
import time
from contextlib import suppress

import pytest
import tenacity

from ascendbench.common.files import digest
from ascendbench.submissions import upload
from ascendbench.submissions.archive import package


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        answer = self.server.answers.pop(0)
        if answer == "trickle":
            with suppress(OSError):
                for _ in range(200):
                    self.wfile.write(b"H")
                    time.sleep(0.05)
        elif answer != "hang up":
            self.send_response(answer)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(b"ticket\x1b 7")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(upload, "_PAUSE", tenacity.wait_none())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/提交 here"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def archive(make_ports, tmp_path):
    package(make_ports("L1_12"), tmp_path / "a.tar.gz")
    return tmp_path / "a.tar.gz"


@pytest.mark.parametrize(
    ("answers", "code", "words"),
    [
        ([201], 0, "replied: ticket 7"),
        ([503, "hang up", 200], 0, "Submitted: 1 port"),
        ([500, 429, 502], 2, "in 3 attempts: HTTP 502"),
        ([422], 1, "refused the submission: HTTP 422 ticket 7"),
        ([302], 2, "redirects to /elsewhere"),
    ],
)
def test_only_transient_failures_are_retried(server, archive, tab, answers, code, words):
    server.answers = list(answers)
    result = tab("submit", archive, "--endpoint", server.url, "--retries", 2)
    assert (result.exit_code, len(server.requests)) == (code, len(answers))
    assert words in result.output
    for headers, body in server.requests:
        assert (body, headers["Idempotency-Key"]) == (archive.read_bytes(), digest(body))


def test_a_trickling_server_is_timed_out(server, archive, tab):
    server.answers = ["trickle"]
    result = tab("submit", archive, "--endpoint", server.url, "--timeout", 0.3, "--retries", 0)
    assert result.exit_code == 2
    assert "no answer within 0.3 s" in result.output


def test_a_closed_port_is_one_message(server, archive, tab):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = tab("submit", archive, "--endpoint", f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert result.exit_code == 2
    assert "in 4 attempts" in result.output


def test_an_invalid_archive_is_never_sent(server, archive, tab):
    archive.write_bytes(archive.read_bytes()[:-9])
    assert tab("submit", archive, "--endpoint", server.url).exit_code == 1
    assert server.requests == []


def test_the_endpoint_must_be_given_as_a_web_address(server, archive, tab):
    assert "Missing option '--endpoint'" in tab("submit", archive).output
    for endpoint in (archive.as_uri(), server.url.removeprefix("http://"), "http://[", ""):
        assert "not an http" in tab("submit", archive, "--endpoint", endpoint).output

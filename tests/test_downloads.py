import os
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from ascendbench.common.files import digest
from ascendbench.errors import HarnessFault, TabError
from ascendbench.store import downloads, pip_config
from ascendbench.store.downloads import FilePin, fetch

CONTENT = b"the pinned bytes"
PIN = FilePin(project="demo", version="1.0", filename="demo-1.0-cp27-none-win32.whl", sha256=digest(CONTENT))
PAGE = f'<a href="/files/demo-1.0.tar.gz">sdist</a><a href="/moved/{PIN.filename}">wheel</a>'.encode()
read_pip_settings = pip_config.pip_settings


class Index(BaseHTTPRequestHandler):
    """Serves one project. The server's `replies` are (status, body) for the file, before the right one."""

    def do_GET(self):
        self.server.requests.append(self.path)
        path = urlsplit(self.path).path
        if path == "/simple/demo/":
            status, body = 200, PAGE
        elif path == f"/moved/{PIN.filename}":
            status, body = 302, b""
        elif path == f"/files/{PIN.filename}":
            status, body = self.server.replies.pop(0) if self.server.replies else (200, CONTENT)
        else:
            status, body = 404, b""
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.send_header("Location", f"/files/{PIN.filename}")
        if path.startswith("/files") and self.server.encoding:
            self.send_header("Content-Encoding", self.server.encoding)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    """A loopback index that pip's settings, kept in its `settings`, point at."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Index)
    server.requests, server.replies, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
    server.encoding = None
    server.settings = {"index-url": f"{server.url}/simple", "retries": "2"}
    for name in list(os.environ):
        if name.startswith("PIP_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(downloads, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(pip_config, "pip_settings", lambda: server.settings)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def fetched(folder, local=None):
    fetch(PIN, folder / "out" / "file", local)
    return (folder / "out" / "file").read_bytes()


def test_the_environment_beats_pips_download_section_which_beats_global(tmp_path, monkeypatch):
    config = tmp_path / "pip.conf"
    config.write_text(
        "[global]\nretries = 1\ntimeout = 1\nfind-links =\n  a\n  b\n"
        "[download]\nretries = 2\ntimeout = 2\n[list]\nretries = 9\n"
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(config))
    monkeypatch.setenv("PIP_DEFAULT_TIMEOUT", "3")
    settings = read_pip_settings()
    assert (settings["retries"], settings["timeout"], settings["find-links"].split()) == (
        "2",
        "3",
        ["a", "b"],
    )


def test_pips_install_section_is_read(tmp_path, monkeypatch):
    (tmp_path / "pip.conf").write_text("[install]\ntrusted-host = mirror.test\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert read_pip_settings()["trusted-host"] == "mirror.test"


def test_a_file_that_is_labelled_as_encoded_keeps_its_bytes(index, tmp_path):
    index.encoding = "gzip"
    assert fetched(tmp_path) == CONTENT


def test_a_socks_proxy_that_https_proxy_overrides_does_no_harm(index, tmp_path, monkeypatch):
    monkeypatch.setenv("all_proxy", index.url.replace("http", "socks5"))
    monkeypatch.setenv("https_proxy", index.url)
    assert fetched(tmp_path) == CONTENT and "all_proxy" in os.environ


def test_one_download_serves_every_destination(index, tmp_path):
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(fetched, [tmp_path / name for name in "abc"])) == {CONTENT}
    assert index.requests.count(f"/files/{PIN.filename}") == 1


def test_a_corrupt_cached_copy_is_fetched_again(tmp_path):
    downloads.cached_file(PIN).write_bytes(b"rot")
    assert fetched(tmp_path) == CONTENT


def test_server_errors_and_short_files_are_retried(index, tmp_path):
    index.replies = [(503, b""), (200, CONTENT[:3])]
    assert fetched(tmp_path) == CONTENT


def test_a_wrong_hash_leaves_nothing_behind_and_shows_no_password(index, tmp_path):
    index.settings["index-url"] = index.settings["index-url"].replace("://", "://user:secret@")
    index.replies = [(200, b"other")] * 3
    with pytest.raises(HarnessFault, match=f"in 3 tries.*sha256 {digest(b'other')}") as error:
        fetched(tmp_path)
    assert "secret" not in str(error.value)
    assert [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"] == []


def test_an_extra_index_is_searched_too(index, tmp_path):
    index.settings |= {"index-url": f"{index.url}/empty", "extra-index-url": f"{index.url}/simple"}
    assert fetched(tmp_path) == CONTENT


def test_no_index_leaves_only_find_links(index, tmp_path):
    index.settings |= {"no-index": "true"}
    with pytest.raises(HarnessFault, match="no-index"):
        fetched(tmp_path)
    (tmp_path / PIN.filename).write_bytes(CONTENT)
    index.settings["find-links"] = f"{tmp_path / 'absent'} {tmp_path}"
    assert fetched(tmp_path) == CONTENT
    assert index.requests == []


@pytest.mark.parametrize("trusted", ["", "127.0.0.1"])
def test_pips_proxy_carries_the_requests(index, tmp_path, trusted):
    index.settings |= {"proxy": index.url.removeprefix("http://"), "trusted-host": trusted}
    assert fetched(tmp_path) == CONTENT
    # Only a proxy is sent the whole URL.
    assert all(request.startswith(index.url) for request in index.requests)


def test_a_missing_certificate_bundle_is_named(index, tmp_path):
    index.settings["cert"] = str(tmp_path / "absent.pem")
    with pytest.raises(TabError, match=r"absent\.pem does not exist"):
        fetched(tmp_path)


def test_a_local_file_is_checked_and_needs_no_index(index, tmp_path):
    local = tmp_path / "any name"
    with pytest.raises(TabError, match="Cannot read"):
        fetched(tmp_path, local)
    local.write_bytes(b"other")
    with pytest.raises(TabError, match=f"is not {PIN.filename}"):
        fetched(tmp_path, local)
    local.write_bytes(CONTENT)
    assert fetched(tmp_path, local) == CONTENT
    assert index.requests == []

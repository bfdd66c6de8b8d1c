"""`tab serve` on a free port of loopback."""

import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Served:
    url: str
    process: psutil.Process

    def ask(self, path, body=None, **headers):
        """The status and the answer. A body that is no dict is sent as it is."""
        raw = json.dumps(body).encode() if isinstance(body, dict) else body
        request = urllib.request.Request(
            self.url + path, raw, {"Content-Type": "application/json", **headers}
        )
        try:
            response = DIRECT.open(request, timeout=900)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, json.load(response)

    def workers(self):
        keepers = self.process.children()
        return [worker for keeper in keepers for worker in keeper.children()]


@contextmanager
def served(*options, **variables):
    command = [sys.executable, "-m", "ascendbench.cli", "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, env=os.environ | variables, stderr=subprocess.PIPE, text=True) as server:
        try:
            greeting = server.stderr.readline()
            found = re.search(r"http://127\.0\.0\.1:\d+", greeting)
            assert found, greeting
            yield Served(found[0], psutil.Process(server.pid))
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()

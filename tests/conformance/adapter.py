"""Runs a library's adapter, and speaks the lines that README.md describes."""

import json
import os
import re
import select
import subprocess
import sys
from pathlib import Path

from google.protobuf import json_format
from support import wire

ADAPTERS = Path(__file__).with_name("adapters")
ANSWER_SECONDS = 60


class Adapter:
    def __init__(self, name, verbose=False):
        here = ADAPTERS / name
        entry = json.loads((here / "adapter.json").read_text())
        places = {"root": wire.ROOT, "build": wire.BUILD, "here": here, "python": sys.executable}
        cache = (wire.BUILD / "CMakeCache.txt").read_text()
        sanitized = re.search("^COLLIDE_SANITIZE:STRING=.", cache, re.M)
        self.has_local = entry["local"] and not (sanitized and entry.get("loads_engine"))
        self.pending = entry.get("pending", [])
        self._command = [word.format(**places) for word in entry["command"]]
        self._is_json = entry["format"] == "json"
        self._verbose = verbose
        self._process = None

    def stop(self, kill=False):
        """Returns its exit status. The next line starts it again."""
        process, self._process = self._process, None
        if not process:
            return 0
        with process:
            if kill:
                process.kill()
        return process.returncode

    def write(self, request):
        if self._is_json:
            return json.dumps(json_format.MessageToDict(request), separators=(",", ":"))
        return request.SerializeToString().hex()

    def ask(self, *words):
        """The count of resets, and the Response."""
        if not self._process:
            variables = os.environ | {"COLLIDE_BUILD": str(wire.BUILD)}
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._process = subprocess.Popen(self._command, env=variables, **pipes)
        line = " ".join(words)
        self._show(">", line)
        self._process.stdin.write(f"{line}\n".encode())
        self._process.stdin.flush()
        ready, _, _ = select.select([self._process.stdout], [], [], ANSWER_SECONDS)
        answer = self._process.stdout.readline().decode() if ready else ""
        assert answer, f"the adapter gave no answer to {line[:200]}"
        self._show("<", answer.rstrip())
        resets, _, text = answer.strip().partition(" ")
        response = wire.schema().Response()
        if self._is_json:
            json_format.Parse(text, response)
        else:
            response.ParseFromString(bytes.fromhex(text))
        return int(resets), response

    def _show(self, mark, line):
        if self._verbose:
            print(" ", mark, line[:2000])

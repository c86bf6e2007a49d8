import json
import shlex
import subprocess

import pytest
from support import wire


class Scene:
    """What `collide import` printed, loaded into a real server."""

    def __init__(self, run, session):
        self.text = run.stdout
        lines = run.stderr.splitlines()
        self.warnings = [line for line in lines if line.startswith("collide: ")]
        self.summary = lines[len(self.warnings) :]
        commands = json.loads(run.stdout).get("commands", [])
        self.shapes = [s for c in commands for s in c.get("put_shapes", {}).get("shapes", [])]
        self.bodies = [b for c in commands for b in c.get("put_bodies", {}).get("bodies", [])]
        self._session = session
        session.run({"clear": {}}, *commands)

    def solid_at(self, *points):
        probes = ({"probe": {"pose": {"x": x, "y": y}}} for x, y in points)
        results = self._session.run(*({"overlap": probe} for probe in probes))
        return [bool(result.contacts.contacts) for result in results]

    def kinds_at(self, *points):
        """What the one body at each point is, or None."""
        kinds = {
            b["id"]: next(iter(b.keys() & {"sensor", "one_way"}), "solid") for b in self.bodies
        }
        probes = ({"probe": {"pose": {"x": x, "y": y}}} for x, y in points)
        results = self._session.run(
            *({"overlap": p | {"filter": {"sensors": True}}} for p in probes)
        )
        return ["+".join(kinds[c.b] for c in r.contacts.contacts) or None for r in results]

    def kinds_in_row(self, count):
        """The same near the top left of the first cells, which are 16 wide."""
        return self.kinds_at(*((16 * i + 2, 3) for i in range(count)))

    @property
    def suggested(self):
        lines = (line.partition("Its names suggest:")[2] for line in self.summary)
        return shlex.split("".join(lines))


class Importer:
    def __init__(self, folder, session):
        self.folder = folder
        self._session = session

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content, indent=1) if isinstance(content, dict) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def _run(self, content, arguments, name):
        command = [wire.COLLIDE, "import", self.write(name, content), *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)

    def __call__(self, content, *arguments, name="input"):
        run = self._run(content, arguments, name)
        assert run.returncode == 0, run.stderr
        return Scene(run, self._session)

    def refusal(self, content, *arguments, name="input"):
        run = self._run(content, arguments, name)
        assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1), run.stderr
        return run.stderr.replace(f"{self.folder}/", "")


@pytest.fixture
def imported(tmp_path, session):
    return Importer(tmp_path / "a földer", session)

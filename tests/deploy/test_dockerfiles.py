"""An image's first layer has only the few files that `./run setup` needs."""

import shutil
import subprocess

import pytest
from support.wire import ROOT


@pytest.mark.parametrize("name", ["Dockerfile", "arena.Dockerfile"])
def test_run_starts_with_the_files_that_are_copied_before_it(name, tmp_path):
    first_layer = (ROOT / "docker" / name).read_text().split("RUN ./run setup")[0]
    for line in first_layer.splitlines():
        if line.startswith("COPY "):
            *files, folder = line.split()[1:]
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
            for file in files:
                shutil.copy(ROOT / file, tmp_path / folder)
    run = subprocess.run([tmp_path / "run", "help"], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    assert "setup GROUP" in run.stdout

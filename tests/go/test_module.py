"""The Go library's README, followed as a user would: outside the checkout, but offline."""

import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

from support import wire

LIBRARY = wire.ROOT / "client-examples/go"
RUNTIME = "google.golang.org/protobuf"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (LIBRARY / "README.md").read_text(), re.S)


def module_proxy(folder):
    """Serves Debian's runtime under the version that go.mod asks for, less its own tests."""
    version = re.search(rf"{RUNTIME} (\S+)", (LIBRARY / "go.mod").read_text())[1]
    source, versions = Path("/usr/share/gocode/src", RUNTIME), folder / RUNTIME / "@v"
    versions.mkdir(parents=True)
    (versions / f"{version}.info").write_text(f'{{"Version": "{version}"}}')
    (versions / f"{version}.mod").write_text(f"module {RUNTIME}\n\ngo 1.11\n")
    with zipfile.ZipFile(versions / f"{version}.zip", "w") as archive:
        for path in source.rglob("*.go"):
            if not re.search(r"_test\.go$|testprotos|testdata", str(path)):
                archive.write(path, f"{RUNTIME}@{version}/{path.relative_to(source)}")
    return folder.as_uri()


def test_the_first_example_runs_in_a_module_of_its_own(server, tmp_path):
    shutil.copytree(LIBRARY, tmp_path / "library")
    game = tmp_path / "game"
    game.mkdir()
    (game / "main.go").write_text(blocks("go")[0])
    commands = blocks("sh")[0].replace("path/to/collide/client-examples/go", "../library")
    environment = os.environ | {
        "COLLIDE_SERVER": server.address,
        "GOFLAGS": "-trimpath -modcacherw",
        "GOMODCACHE": str(tmp_path / "cache"),
        "GOPROXY": module_proxy(tmp_path / "proxy"),
        "GOSUMDB": "off",
    }
    printed = subprocess.check_output(
        ["sh", "-ec", "go mod init game\n" + commands], cwd=game, env=environment, text=True
    )
    assert printed.split() == re.findall(r"Println.* // (.*)", blocks("go")[0])


def test_the_other_listings_are_from_examples_that_run():
    examples = " ".join((LIBRARY / "example_test.go").read_text().split())
    listings = [" ".join(block.split()) for block in blocks("go")[1:]]
    assert listings
    assert [listing for listing in listings if listing not in examples] == []

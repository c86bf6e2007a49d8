"""In an empty folder, with no collided anywhere, each way to install runs the first example."""

import os
import re
import subprocess
import sys

import pytest
from support import package, wire

README = wire.ROOT / "README.md"
C_README = wire.ROOT / "client-examples/c/README.md"


def first(language, page):
    return re.search(rf"```{language}\n(.*?)```", page.read_text(), re.S)[1]


def run_python_example(site, folder):
    command = [sys.executable, "-c", first("python", README)]
    environment = {"PYTHONPATH": str(site), "PATH": ""}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = package.checkout(tmp_path_factory.mktemp("repository"))
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in ("init -q -b main", "add .", "commit -q -m Sources"):
        subprocess.run([*git, *command.split()], check=True)
    return folder.as_uri()


def test_the_wheel_needs_no_library_of_the_machine_but_libc(tmp_path):
    sources = wire.ROOT / "build/sources"  # which ./run test-extended unpacks
    site = package.install_wheel(tmp_path, COLLIDE_SOURCES=str(sources))
    [wheel] = tmp_path.glob("*.whl")
    assert "-py3-none-linux_" in wheel.name
    (tmp_path / "empty").mkdir()
    assert run_python_example(site, tmp_path / "empty") == "Vec2(x=-4.0, y=0.0)\n"
    dynamic = subprocess.check_output(["readelf", "-d", site / "collide/libengine.so"], text=True)
    assert set(re.findall(r"NEEDED.*\[lib(\w+)", dynamic)) == {"c", "m"}


def test_pip_installs_from_git(url, tmp_path_factory, tmp_path):
    [given] = re.findall(r'pip install "(git\+.*?)"', README.read_text())
    site = tmp_path_factory.mktemp("site")
    options = ["--no-build-isolation", "--no-cache-dir", "--target", site]
    source = given.replace("file://$PWD", url)
    subprocess.run([*package.PIP_INSTALL, *options, source], check=True, cwd=tmp_path)
    assert run_python_example(site, tmp_path) == "Vec2(x=-4.0, y=0.0)\n"


def test_cmake_fetches_the_c_library_and_looks_only_for_what_that_needs(url, tmp_path):
    (tmp_path / "game.c").write_text(first("c", C_README))
    project = first("cmake", C_README).replace("/path/to/collide", url)
    (tmp_path / "CMakeLists.txt").write_text(project)
    subprocess.run(["cmake", "-GNinja", "-B", "build"], check=True, cwd=tmp_path)
    subprocess.run(["cmake", "--build", "build", f"-j{os.cpu_count()}"], check=True, cwd=tmp_path)
    printed = subprocess.check_output([tmp_path / "build/game"], env={"PATH": ""}, text=True)
    assert printed == "push body 1 by (-5, 0)\n"
    cache = (tmp_path / "build/CMakeCache.txt").read_text()
    assert "libprotobuf-c" in cache
    assert not re.search("libuv|wslay|expat|zstd|PYTHON|CHECK_FOUND", cache)

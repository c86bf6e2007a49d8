"""Builds and installs the project's packages as a user would, but offline."""

import os
import shutil
import subprocess
import sys

from support import wire

PIP_INSTALL = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]


def checkout(folder):
    """A copy of the sources as they are now, since a build writes beside them."""
    built = shutil.ignore_patterns("node_modules", "__pycache__", "*.egg-info", "build", "dist")
    for name in ("proto", "server", "client-examples"):
        shutil.copytree(wire.ROOT / name, folder / name, ignore=built)
    shutil.copy(wire.ROOT / "CMakeLists.txt", folder)
    return folder


def install_wheel(folder, **variables):
    """Goes from the sources to their archive, a wheel, and a folder for PYTHONPATH."""
    source = checkout(folder / "checkout") / "client-examples/python"
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, source]
    subprocess.run(build, check=True, cwd=folder, env=os.environ | variables)
    shutil.rmtree(folder / "checkout")
    [wheel] = folder.glob("*.whl")
    subprocess.run([*PIP_INSTALL, "--target", folder / "site", wheel], check=True)
    return folder / "site"

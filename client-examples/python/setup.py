"""Generates the protocol's classes while the package is built. It needs protoc."""

import shutil
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

HERE = Path(__file__).resolve().parent
PROTOCOL = "collide/v1/collide.proto"
# A source archive carries its own copy.
PROTO_ROOT = HERE / "proto" if (HERE / "proto").is_dir() else HERE / "../../proto"


class BuildWithProtocol(build_py):
    def run(self) -> None:
        super().run()
        if not shutil.which("protoc"):
            raise SystemExit("collide needs protoc to build: install protobuf-compiler")
        outputs = [f"--python_out={self.build_lib}", f"--pyi_out={self.build_lib}"]
        subprocess.run(["protoc", f"-I{PROTO_ROOT.resolve()}", *outputs, PROTOCOL], check=True)


class ArchiveWithProtocol(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        copy = Path(base_dir, "proto", PROTOCOL)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(PROTO_ROOT / PROTOCOL, copy)


setup(cmdclass={"build_py": BuildWithProtocol, "sdist": ArchiveWithProtocol})

"""Builds what the package has besides its sources: the protocol's classes, and the engine.

The first needs protoc. The second is left out if it cannot be built, and then only `local:` fails.
With $COLLIDE_SOURCES its dependencies are built in, so the wheel runs on machines without them.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist
from wheel.bdist_wheel import bdist_wheel

HERE = Path(__file__).resolve().parent
# A source archive carries its own copy of these parts of the project.
ROOT = HERE / "project" if (HERE / "project").is_dir() else HERE.parent.parent
BORROWED = ("CMakeLists.txt", "proto", "server/engine")
ENGINE = "collide/libengine.so"


PROTOCOL_MODULE = '''"""The classes of collide.proto. Written by setup.py."""

from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.internal import builder

[_file] = descriptor_pb2.FileDescriptorSet.FromString({descriptors!r}).file
DESCRIPTOR = descriptor_pool.Default().AddSerializedFile(_file.SerializeToString())
builder.BuildMessageAndEnumDescriptors(DESCRIPTOR, globals())
builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
'''


class BuildWithProtocol(build_py):
    """The module that protoc writes loads only in a runtime about as new as that protoc. One that
    is made from its descriptors loads in every runtime that pyproject.toml allows."""

    def run(self) -> None:
        super().run()
        if not shutil.which("protoc"):
            raise SystemExit("collide needs protoc to build: install protobuf-compiler")
        module = Path(self.build_lib, "collide/v1/collide_pb2.py")
        outputs = [f"--descriptor_set_out={module}"]
        if b"--pyi_out" in subprocess.check_output(["protoc", "--help"]):  # from 3.20
            outputs.append(f"--pyi_out={self.build_lib}")
        command = ["protoc", f"-I{ROOT / 'proto'}", *outputs, "collide/v1/collide.proto"]
        subprocess.run(command, check=True)
        module.write_text(PROTOCOL_MODULE.format(descriptors=module.read_bytes()))


class BuildEngine(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split(".")) + ".so"

    def run(self) -> None:
        target = Path(self.get_ext_fullpath(self.extensions[0].name))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        options = ["-DCMAKE_BUILD_TYPE=Release", "-DCOLLIDE_WERROR=OFF", f"-DCOLLIDE_ROOT={ROOT}"]
        options.append(f"-DCOLLIDE_SOURCES={os.environ.get('COLLIDE_SOURCES', '')}")
        if shutil.which("ninja"):
            options.append("-GNinja")
        with tempfile.TemporaryDirectory() as folder:
            try:
                subprocess.run(["cmake", "-S", HERE / "native", "-B", folder, *options], check=True)
                subprocess.run(["cmake", "--build", folder, f"-j{os.cpu_count() or 1}"], check=True)
            except (OSError, subprocess.CalledProcessError) as error:
                if os.environ.get("COLLIDE_SOURCES"):
                    raise
                self.warn(f"leaving out the engine, so the address local: will not work: {error}")
                return
            shutil.copy(Path(folder, "python", ENGINE), target)


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


class ArchiveWithProject(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        Path(base_dir, "project").mkdir(exist_ok=True)
        for name in BORROWED:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, Path(base_dir, "project", name))


setup(
    ext_modules=[Extension("collide.libengine", ["native/host.c", "native/CMakeLists.txt"])],
    cmdclass={
        "build_py": BuildWithProtocol,
        "build_ext": BuildEngine,
        "bdist_wheel": WheelForAnyPython,
        "sdist": ArchiveWithProject,
    },
)

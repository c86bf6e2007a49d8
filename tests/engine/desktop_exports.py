"""What CI can tell of the libraries for Windows and macOS without running them.

Its stage `desktop` builds them, and then runs this file.
"""

import re
import subprocess

from support import engine, wire

WINDOWS = wire.ROOT / "build-windows/bin/collide_engine.dll"
MACOS = wire.ROOT / "build-macos/lib"


def dump(*arguments):
    return subprocess.check_output(["llvm-objdump", *arguments], text=True)


def macos_exports(name):
    """But for the linker's own, which begin with a second underscore."""
    listing = dump("--macho", "--exports-trie", MACOS / name)
    return set(re.findall(r"^0x\w+ +_([^_]\w*)", listing, re.M))


def test_the_dll_exports_the_header_and_needs_only_windows():
    imports, exports = dump("-p", WINDOWS).split("Export Table:")
    assert set(re.findall(r"^ +\d+ +0x\w+ +(\w+)$", exports, re.M)) == engine.PUBLIC_FUNCTIONS
    needed = set(re.findall(r"dll name: (\S+)", imports.lower()))
    assert {"kernel32.dll"} <= needed <= {"kernel32.dll", "msvcrt.dll", "advapi32.dll"}


def test_the_dylibs_export_their_functions_and_need_only_macos():
    assert macos_exports("libcollide_engine.dylib") == engine.PUBLIC_FUNCTIONS
    assert "collide_tick" in macos_exports("libcollide.dylib")
    for name in ("libcollide_engine.dylib", "libcollide.dylib"):
        needed = re.findall(r"^\t(\S+)", dump("--macho", "--dylibs-used", MACOS / name), re.M)
        assert needed[1:] == ["/usr/lib/libSystem.B.dylib"]  # the first is its own name

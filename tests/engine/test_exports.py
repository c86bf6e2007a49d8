"""The engine's libraries show the functions of its header, and no name that a game might use."""

import subprocess

import pytest
from support import engine, wire


@pytest.mark.parametrize(
    "table, library",
    [("--dynamic", "lib/libcollide_engine.so"), ("-g", "server/engine/libcollide_engine.a")],
)
def test_only_the_public_functions_are_exported(table, library):
    command = ["nm", table, "--defined-only", "-j", wire.BUILD / library]
    names = subprocess.check_output(command, text=True).split()
    reserved_for_compilers = ("__", "_GLOBAL")
    found = {name for name in names if not name.startswith(reserved_for_compilers)}
    assert "collide_engine_call" in found
    assert found == engine.PUBLIC_FUNCTIONS

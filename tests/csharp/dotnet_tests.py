"""The C# library's own tests, and its package. `./run test-csharp` builds both, and runs this."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import wire

NUGET = wire.BUILD / "nuget"
README = (wire.ROOT / "client-examples/csharp/README.md").read_text()
NAMES = [
    name
    for source in sorted(Path(__file__).parent.glob("Tests*.cs"))
    for name in re.findall(r"public static (?:async )?Task (\w+)", source.read_text())
]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=250, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", NAMES)
def test_library(name, server):
    run(wire.BUILD / "tests/bin/csharp", "test", name, server.address, cwd=wire.ROOT)


@pytest.fixture(scope="module")
def package():
    [path] = NUGET.glob("*.nupkg")
    with zipfile.ZipFile(path) as archive:
        yield archive


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """The README's examples as a project outside the checkout, which has only the package."""
    folder = tmp_path_factory.mktemp("game")
    source = "\n".join(re.findall(r"```csharp\n(.*?)```", README, re.S))
    usings = re.compile(r"^using [\w.]+;\n", re.M)
    source = "".join(usings.findall(source)) + usings.sub("", source)
    (folder / "Program.cs").write_text(source.replace('"local:"', "args[0]", 1))
    (folder / "Game.csproj").write_text(
        """<Project Sdk="Microsoft.NET.Sdk">
          <PropertyGroup>
            <OutputType>Exe</OutputType>
            <TargetFramework>net8.0</TargetFramework>
            <LangVersion>9</LangVersion> <!-- Unity's -->
            <Nullable>enable</Nullable>
          </PropertyGroup>
          <ItemGroup><PackageReference Include="Collide.Client" Version="*" /></ItemGroup>
        </Project>"""
    )
    variables = os.environ | {
        "RestoreSources": f"{NUGET};{NUGET / 'runtime'}",
        "NUGET_PACKAGES": str(folder / "packages"),
        "ArtifactsPath": "",
    }
    build = ["dotnet", "build", "--disable-build-servers", "-warnaserror", "--output", "out"]
    run(*build, cwd=folder, env=variables)
    return folder / "out"


@pytest.mark.parametrize("where", ["local", "server"])
def test_the_examples_print_what_they_say(game, server, where):
    address = "local:" if where == "local" else server.address
    variables = os.environ | {"COLLIDE_SERVER": server.address}
    printed = run("dotnet", game / "Game.dll", address, cwd=game, env=variables)
    assert printed.splitlines() == re.findall(r"Console.WriteLine.*; // (.*)", README)


def test_the_package_needs_only_the_official_runtime_and_the_c_library(package, game):
    manifest = package.read("Collide.Client.nuspec").decode()
    assert re.findall(r'<dependency id="(.*?)"', manifest) == ["Google.Protobuf"]
    managed = {name for name in package.namelist() if name.startswith("lib/")}
    assert managed == {f"lib/netstandard2.1/Collide.Client.{kind}" for kind in ("dll", "xml")}
    [engine] = game.glob("runtimes/linux-*/native/libcollide_engine.so")
    needed = re.findall(r"NEEDED.*\[(\w+)", run("readelf", "--dynamic", engine))
    assert set(needed) <= {"libc", "libm", "ld"}
    # The public key token that Google.Protobuf has on NuGet.
    token = bytes.fromhex("a7d26565bac4d604")
    assert token in package.read("lib/netstandard2.1/Collide.Client.dll")


def test_with_no_engine_local_says_how_to_get_one(game):
    (game / "runtimes").rename(game / "hidden")
    try:
        done = subprocess.run(
            ["dotnet", game / "Game.dll", "local:"], capture_output=True, cwd=game
        )
    finally:
        (game / "hidden").rename(game / "runtimes")
    assert b"CollideException: local: needs the native library" in done.stderr

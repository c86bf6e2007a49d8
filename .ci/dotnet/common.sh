# shellcheck shell=bash
# Builds the C# library with no registry: the SDK comes from conda-forge if need be, and
# Google.Protobuf from Debian's source package. Sourced after .ci/common.sh.

dotnet_folder=$PWD/build/tools/dotnet-sdk/lib/dotnet

# Only the SDK 8 will do: another would want that one's reference assemblies from a registry.
find_dotnet() {
    PATH=$dotnet_folder:$PATH
    [[ $(dotnet --list-sdks 2>/dev/null | tail -n 1) == 8.* ]]
}

# Puts the SDK on PATH, and confines it to build/nuget, which holds the only packages that it sees.
setup_dotnet() {
    setup build csharp
    find_dotnet || conda_install "$dotnet_folder/dotnet" dotnet-sdk=8
    hash -r
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
    export DOTNET_GENERATE_ASPNET_CERTIFICATE=false DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    export DOTNET_LTTNG=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false NuGetAudit=false
    # The compiler runs too briefly to gain from being compiled again itself.
    export DOTNET_TieredPGO=0 DOTNET_TC_CallCountThreshold=ffff DOTNET_gcServer=0
    export DOTNET_CLI_HOME=$PWD/build/nuget/home NUGET_PACKAGES=$PWD/build/nuget/cache
    export RestoreSources=$PWD/build/nuget/runtime ArtifactsPath=$PWD/build/nuget/artifacts
    [[ -n $(compgen -G "$RestoreSources/*.nupkg") ]] || pack_protobuf_runtime
}

# run_dotnet COMMAND PROJECT [FLAG]...
run_dotnet() {
    dotnet "$@" --configuration Release --disable-build-servers --verbosity quiet >&2
}

pack_protobuf_runtime() {
    local folder=$PWD/build/nuget/sources version
    unpack_sources "$folder" protobuf
    local source=$folder/protobuf/csharp
    version=$(sed -n 's|.*<VersionPrefix>\(.*\)</.*|\1|p' "$source/src/Google.Protobuf/"*.csproj)
    say "Building Google.Protobuf $version"
    mkdir -p "$RestoreSources"
    run_dotnet pack .ci/dotnet --output "$RestoreSources" \
        -p:ProtobufSource="$source" -p:Version="$version"
}

# Builds the library and build/tests/bin/csharp, which is its tests, its adapter and its benchmark.
build_csharp_tests() {
    setup_dotnet
    run_dotnet build tests/csharp -warnaserror
    mkdir -p build/tests/bin
    printf '#!/usr/bin/env bash\nexport %s LD_LIBRARY_PATH=%q\nexec %q %q "$@"\n' \
        'DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_EnableDiagnostics=0' "$PWD/build/lib" \
        "$(command -v dotnet)" "$ArtifactsPath/bin/Collide.Tests/release/Collide.Tests.dll" \
        >build/tests/bin/csharp
    chmod +x build/tests/bin/csharp
}

# Makes the package in build/nuget. Its engine for this machine has its dependencies built in. Those for
# Windows and macOS go in too, if `.ci/run desktop` has built them.
pack_nuget() {
    local runtimes=$PWD/build/nuget/runtimes machine rid library
    setup_dotnet
    unpack_sources "$PWD/build/sources"
    cmake -S . -B build/nuget/engine -G Ninja --log-level=WARNING -DCOLLIDE_ENGINE_ONLY=ON \
        -DCOLLIDE_SOURCES="$PWD/build/sources" >/dev/null
    cmake --build build/nuget/engine --parallel "$(nproc)" --target collide_engine_shared >/dev/null
    machine=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/; s/^armv.*/arm/')
    rm -rf "$runtimes" build/nuget/*.nupkg
    while read -r rid library; do
        [[ ! -f $library ]] || install -D -m 644 -t "$runtimes/$rid/native" "$library"
    done <<END
linux-$machine build/nuget/engine/lib/libcollide_engine.so
win-x64 build-windows/bin/collide_engine.dll
osx-arm64 build-macos/lib/libcollide_engine.dylib
END
    run_dotnet pack client-examples/csharp -warnaserror -p:Runtimes="$runtimes" --output build/nuget
}

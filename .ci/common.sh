# shellcheck shell=bash
# What the project's scripts share: installing, building and running. Sourced from the project's root.

# Debian keeps haproxy and debootstrap here, off a user's PATH.
PATH=$PATH:/usr/sbin

# The interpreter that the tests use: a distribution's modules belong to its own Python.
python=$(PATH=/usr/bin:$PATH command -v python3 || echo /usr/bin/python3)

say() {
    printf '==> %s\n' "$*" >&2
}

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

has_program() {
    command -v "$1"
}

has_file() {
    [[ -f $1 ]]
}

has_header() {
    "${CC:-cc}" -E -x c - <<<"#if !__has_include(<$1>)"$'\n#error\n#endif'
}

has_module() {
    "$python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))' "$1"
}

has_fuzzer() {
    "$1" -fsanitize=fuzzer,address -x c -o /dev/null - <<<'int LLVMFuzzerTestOneInput() {return 0;}'
}

has_wasm_runtime() {
    has_file "$("$1" --target=wasm32-wasi -print-libgcc-file-name)"
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has_program sudo >/dev/null; then
        sudo "$@"
    else
        fail "This needs root, and there is no sudo. As root, run:" "  $*"
    fi
}

missing_packages() {
    local group package probe subject
    while read -r group package probe subject; do
        if [[ " $* " == *" $group "* ]] && ! "has_$probe" "$subject" &>/dev/null </dev/null; then
            echo "$package"
        fi
    done < <(grep '^[a-z]' .ci/packages)
}

# Installs what is missing from the named groups of .ci/packages, or else names it.
setup() {
    local group missing
    for group; do
        grep -q "^$group " .ci/packages || fail "There is no group '$group' in .ci/packages."
    done
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0

    if ! has_program apt-get >/dev/null; then
        fail "Install these packages first (the names are Debian's):" "  ${missing[*]}"
    fi
    if ((EUID != 0)) && ! has_program sudo >/dev/null; then
        fail "Some packages are missing, and there is no sudo. As root, run:" \
            "  apt-get update && apt-get install ${missing[*]}"
    fi
    say "Installing ${missing[*]}"
    local apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # One unreachable repository fails the update, though the others may have all that we need.
    "${apt[@]}" update >&2 || say "Some package lists could not be updated; trying with the rest"
    "${apt[@]}" install --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# Runs apt-get or apt-cache with its lists and status in the current folder, so that this machine's
# packages are left alone.
private_apt() {
    "$1" -qq -o Dir::State="$PWD" -o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD" \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none "${@:2}"
}

# Makes and enters FOLDER/apt, for private_apt. Fails if the folder has those packages already:
#
#     begin_unpacking FOLDER PACKAGE...
begin_unpacking() {
    [[ ! -f $1/packages || $(<"$1/packages") != "${*:2}" ]] || return 1
    say "Unpacking ${*:2} into $1"
    rm -rf "$1"
    if ! mkdir -p "$1/apt/lists/partial" || ! cd "$1/apt"; then
        fail "Cannot make $1."
    fi
    touch status
}

update_lists() {
    private_apt apt-get "$@" update >&2 ||
        say "Some package lists could not be updated; trying with the rest"
}

# end_unpacking PACKAGE...
end_unpacking() {
    cd .. && rm -r apt
    echo "$*" >packages
}

# Unpacks another architecture's packages into a folder, unless they are there:
#
#     unpack_foreign FOLDER ARCHITECTURE PACKAGE...
unpack_foreign() (
    local architecture=$2 packages=("${@:3}") options archive
    begin_unpacking "$1" "${packages[@]}" || return 0
    options=(-o APT::Architecture="$architecture" -o APT::Architectures="$architecture")
    update_lists "${options[@]}"
    private_apt apt-get "${options[@]}" download "${packages[@]}" >&2
    for archive in *.deb; do
        dpkg-deb --extract "$archive" ..
    done
    end_unpacking "${packages[@]}"
)

# Unpacks the newest source of a package that can be fetched, with its distribution's patches:
#
#     fetch_source PACKAGE APT_OPTION...
fetch_source() {
    local version
    for version in $(private_apt apt-cache "${@:2}" showsrc "$1" |
        sed -n 's/^Version: //p' | sort -urV); do
        if private_apt apt-get "${@:2}" source "$1=$version" >/dev/null; then
            mv "$1"-*/ "../$1"
            return
        fi
        say "WARNING: the source of $1 $version could not be fetched; trying an older version"
    done
    fail "The source of $1 could not be fetched."
}

# Unpacks the sources of packages into a folder, unless they are there: by default those of the
# engine's dependencies, for COLLIDE_SOURCES. They come from the repositories that this machine takes
# its packages from.
#
#     unpack_sources FOLDER [PACKAGE]...
unpack_sources() (
    local packages=("${@:2}") options file package
    (($# > 1)) || packages=(protobuf-c jansson libpng1.6 zlib)
    has_program apt-get >/dev/null || [[ -f $1/packages ]] ||
        fail "This needs apt, to fetch the sources of ${packages[*]}."
    begin_unpacking "$1" "${packages[@]}" || return 0
    mkdir repositories
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
        [[ ! -f $file ]] ||
            sed -E 's/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"repositories/${file##*/}"
    done
    options=(-o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/repositories")
    update_lists "${options[@]}"
    for package in "${packages[@]}"; do
        fetch_source "$package" "${options[@]}"
    done
    end_unpacking "${packages[@]}"
)

# Puts on PATH a program that Debian lacks, from conda-forge if need be: conda_install PROGRAM PACKAGE
conda_install() {
    local prefix=$PWD/build/tools/${2%%=*}
    PATH=$PATH:$prefix/bin
    if ! has_program "$1" >/dev/null; then
        has_program micromamba >/dev/null || fail "Install $1, or micromamba to fetch it with."
        say "Installing $2 from conda-forge into $prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$2" >&2
    fi
}

# Installs the locked npm packages of each folder, unless they are newer than its lock file.
npm_install() {
    local folder
    for folder; do
        if [[ ! $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]]; then
            say "Installing the npm packages of $folder"
            (cd "$folder" && npm ci --no-audit --no-fund --loglevel=error >&2)
        fi
    done
}

# Makes build/wasm/bin/engine.wasm, which the Node library's build takes if it is there.
build_wasm() {
    setup build wasm
    unpack_sources "$PWD/build/sources"
    cmake -S . -B build/wasm -G Ninja --log-level=WARNING -DCOLLIDE_SOURCES="$PWD/build/sources" \
        --toolchain "$PWD/server/wasm/toolchain.cmake" >/dev/null
    cmake --build build/wasm --parallel "$(nproc)" --target engine_wasm >&2
}

build_node_examples() {
    npm_install client-examples/node client-examples/arena
    npm run --silent --prefix client-examples/node build >&2
}

# Writes the Go library's messages into FOLDER/collidepb, which needs no Go: generate_go FOLDER
generate_go() {
    setup go
    protoc --proto_path proto --go_out "$1" --go_opt module=collide collide/v1/collide.proto
}

# Puts Go on PATH, set to take the protobuf runtime from Debian and nothing from the network.
use_go() {
    local runtime=google.golang.org/protobuf
    setup go
    conda_install go go-nocgo
    mkdir -p build/go
    cp client-examples/go/go.{mod,sum} build/go
    go mod edit -replace "$runtime=/usr/share/gocode/src/$runtime" build/go/go.mod
    export GOFLAGS="-trimpath '-modfile=$PWD/build/go/go.mod'" GOPROXY=off CGO_ENABLED=0
}

# Builds a program of one file against the Go library: build_go FILE PROGRAM
build_go() {
    go build -C client-examples/go -o "$PWD/$2" "$PWD/$1"
}

# Configures build/ with the -D options that come first, then builds the targets that follow.
compile() {
    local options=()
    while [[ ${1-} == -D* ]]; do
        options+=("$1")
        shift
    done
    # A folder that someone has configured by hand keeps its generator.
    [[ -f build/CMakeCache.txt ]] || options+=(-G Ninja)
    cmake -S . -B build --log-level=WARNING "${options[@]}" >/dev/null
    cmake --build build --parallel "$(nproc)" --target "$@" >&2
}

# run_ctest FOLDER [FLAG]...
run_ctest() {
    ctest --parallel "$(nproc)" --output-on-failure --no-tests=error --timeout 300 --test-dir "$@"
}

# Calls KIND_NAME for each name, going on after a failure, and then sums up: run_each KIND NAME...
run_each() {
    local kind=$1 name start status verdict summary=()
    for name in "${@:2}"; do
        declare -F "${kind}_$name" >/dev/null || fail "There is no $kind '$name'."
    done
    for name in "${@:2}"; do
        say "$kind: $name"
        start=$SECONDS
        # Not `||`, under which bash would ignore `set -e` in the whole function.
        set +e
        (
            set -e
            "${kind}_$name"
        )
        status=$?
        set -e
        verdict=passed
        ((status == 0)) || verdict=FAILED
        summary+=("$(printf '%-14s %s in %d s' "$name" "$verdict" $((SECONDS - start)))")
    done
    printf '%s\n' "${summary[@]}"
    [[ ${summary[*]} != *FAILED* ]]
}

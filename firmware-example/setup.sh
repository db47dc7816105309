# Installs what the other scripts need, when it is missing. Source this file.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# need_programs PROGRAM:PACKAGE...   installs the Debian package of each missing program.
need_programs() {
    local pair packages=()
    for pair in "$@"; do
        command -v "${pair%:*}" >/dev/null || packages+=("${pair#*:}")
    done
    [ ${#packages[@]} -eq 0 ] || install_packages "${packages[@]}"
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        cat >&2 <<END
error: install what Debian calls: $*
  Fedora: qemu-system-arm qemu-system-riscv arm-none-eabi-gcc-cs arm-none-eabi-newlib cmake chromium
  Arch:   qemu-system-arm qemu-system-riscv arm-none-eabi-gcc arm-none-eabi-newlib cmake chromium
  macOS:  brew install qemu flock coreutils cmake; brew install --cask gcc-arm-embedded chromium
END
        exit 1
    fi
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" -eq 0 ] || as_root=(sudo "${as_root[@]}")
    echo "Installing with apt-get: $*" >&2
    # One unreachable source fails the update, and need not stop the install.
    [ -n "${apt_is_updated:-}" ] || "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
    apt_is_updated=1
    "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@" >&2 </dev/null
}

need_qemu() {
    local riscv=qemu-system-misc
    # Later releases of Debian and Ubuntu have split it off.
    if ! command -v qemu-system-riscv32 >/dev/null && apt-cache show qemu-system-riscv &>/dev/null; then
        riscv=qemu-system-riscv
    fi
    need_programs qemu-system-arm:qemu-system-arm qemu-system-riscv32:$riscv
}

need_c_tools() {
    need_programs cc:gcc make:make cmake:cmake objcopy:binutils arm-none-eabi-gcc:gcc-arm-none-eabi
    [ -f "$(arm-none-eabi-gcc -print-file-name=rdimon.specs)" ] || install_packages libnewlib-arm-none-eabi
}

# need_targets [TARGET...]   makes Rust able to build for the boards, and for these targets too.
need_targets() {
    local name missing=() sysroot
    local wanted=(thumbv7em-none-eabihf thumbv6m-none-eabi riscv32imac-unknown-none-elf "$@")
    need_programs cc:build-essential flock:util-linux
    sysroot=$(rustc --print sysroot)
    for name in "${wanted[@]}"; do
        [ -d "$sysroot/lib/rustlib/$name" ] || missing+=("$name")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "${GKNN_TARGETS_FROM:-}" != conda ]; then
        echo "Installing with rustup: ${missing[*]}" >&2
        rustup target add "${missing[@]}" >&2 && return
        echo "rustup failed, so the targets will be built from conda-forge's rust-src" >&2
    fi
    RUSTUP_TOOLCHAIN=$("$repository/firmware-example/targets-from-conda" "${wanted[@]}")
    export RUSTUP_TOOLCHAIN PATH=$RUSTUP_TOOLCHAIN/bin:$PATH
}

# need_gknn [PROFILE]   builds the gknn program, unless GKNN names one, and sets GKNN to its path.
need_gknn() {
    [ -z "${GKNN:-}" ] || return 0
    local profile=${1:-release}
    (cd "$repository" && cargo build --profile "$profile" --workspace --bin gknn >&2)
    # Cargo's folder for the dev profile is called debug.
    export GKNN=${CARGO_TARGET_DIR:-target}/${profile/#dev/debug}/gknn
    [[ $GKNN == /* ]] || GKNN=$repository/$GKNN
}

# Makes a Python environment with the peers and linters, once, and sets PEERS to its programs.
need_peers() {
    local requirements=$repository/tests/peers/requirements.txt venv=$repository/target/peers
    PEERS=$venv/bin
    cmp -s "$requirements" "$venv/installed.txt" && return
    need_programs python3:python3
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    echo "Installing with pip, in $venv: $(xargs <"$requirements")" >&2
    python3 -m venv "$venv"
    "$PEERS/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$requirements" >&2
    cp "$requirements" "$venv/installed.txt"
}

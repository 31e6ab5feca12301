#!/usr/bin/env bash
# Installs the tools that a command needs, and runs it with them:  scripts/tools.sh NEED... -- COMMAND...
#
# The needs are `site`, `optimiser`, `python`, `browser`, `firefox` and `peers`. Tools go into $DELTALAB_CACHE
# (~/.cache/deltalab), as does Cargo's build folder. A missing system package is named, never installed.
set -euo pipefail
cd "$(dirname "$0")/.."

CACHE=${DELTALAB_CACHE:-$HOME/.cache/deltalab}
RUST_VERSION=1.96.0
TRUNK_VERSION=0.21.14
WASM=wasm32-unknown-unknown

export PATH=$CACHE/toolchain/bin:$CACHE/tools/bin:$PWD/node_modules/.bin:$PATH
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$CACHE/target}

has() { command -v "$1" >/dev/null; }

missing() {
  echo "Delta Lab needs $1. $2" >&2
  exit 1
}

require() { has "$1" || missing "$1" "On Debian or Ubuntu: sudo apt-get install $2"; }

# Runs a command unless it has already succeeded for these files as they are now.
once() {
  local stamp=$1 inputs=$2
  shift 2
  [ "$(cat "$stamp" 2>/dev/null)" = "$inputs" ] && return
  "$@"
  echo "$inputs" >"$stamp"
}

has_wasm_target() { has rustc && [ -d "$(rustc --print sysroot)/lib/rustlib/$WASM" ]; }

install_rust() {
  if has_wasm_target; then
    return
  elif has micromamba; then
    micromamba create --yes --quiet --prefix "$CACHE/toolchain" --override-channels --channel conda-forge \
      "rust=$RUST_VERSION" "rust-std-$WASM=$RUST_VERSION" "trunk=$TRUNK_VERSION" binaryen
    hash -r
  elif has rustup; then
    rustup target add "$WASM"
  else
    missing "Rust with the $WASM target" "Install rustup or micromamba, and run this again."
  fi
}

# zstd, inside the Parquet reader, is written in C.
find_wasm_c_tools() {
  local compiler=${CC_wasm32_unknown_unknown:-clang} archiver
  require "$compiler" clang
  [[ $("$compiler" --print-targets) == *wasm32* ]] ||
    missing "a clang that can build for wasm" "On macOS: brew install llvm, and put its bin folder first on the PATH."
  export CC_wasm32_unknown_unknown=$compiler
  for archiver in "${AR_wasm32_unknown_unknown:-}" "$(rustc --print sysroot)"/lib/rustlib/*/bin/llvm-ar llvm-ar \
    "$("$compiler" -print-prog-name=llvm-ar)"; do
    has "$archiver" && export AR_wasm32_unknown_unknown=$archiver && return
  done
  missing llvm-ar "On Debian or Ubuntu: sudo apt-get install llvm"
}

install_wasm_bindgen() {
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $version" ] ||
    cargo install wasm-bindgen-cli --version "$version" --bin wasm-bindgen --root "$CACHE/tools" --force
}

download_wheels() {
  rm -rf "$DELTALAB_WHEELS"
  "$DELTALAB_PYTHON" -m pip download --quiet --disable-pip-version-check --no-deps --only-binary=:all: \
    --platform pyemscripten_2026_0_wasm32 --python-version 3.14 --dest "$DELTALAB_WHEELS" --requirement scripts/wheels.txt
}

need_site() {
  require cc build-essential
  require node nodejs
  require npm npm
  node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' || missing "Node.js 20 or later" "Update it."
  install_rust
  find_wasm_c_tools
  has trunk || cargo install trunk --version "$TRUNK_VERSION" --locked --root "$CACHE/tools"
  install_wasm_bindgen
  once node_modules/.installed "$(cksum package-lock.json)" npm ci --ignore-scripts --loglevel error
  make_venv
  export DELTALAB_WHEELS=$CACHE/wheels
  once "$DELTALAB_WHEELS.fetched" "$(cksum scripts/wheels.txt)" download_wheels
}

need_optimiser() {
  has wasm-opt || cargo install wasm-opt --locked --root "$CACHE/tools"
}

make_venv() {
  require python3 python3
  python3 -c 'import ensurepip' 2>/dev/null ||
    missing "Python's venv" "On Debian or Ubuntu: sudo apt-get install python3-venv"
  export DELTALAB_PYTHON=$CACHE/venv/bin/python
  [ -x "$DELTALAB_PYTHON" ] || python3 -m venv --clear "$CACHE/venv"
}

need_python() {
  make_venv
  once "$CACHE/venv/.installed" "$(cksum tests/requirements.txt scripts/lint-requirements.txt)" \
    "$DELTALAB_PYTHON" -m pip install --quiet --disable-pip-version-check \
    --requirement tests/requirements.txt --requirement scripts/lint-requirements.txt
}

need_peers() {
  once bench/node_modules/.installed "$(cksum bench/package-lock.json)" npm ci --prefix bench --ignore-scripts --loglevel error
}

need_browser() {
  local browser
  for browser in "${DELTALAB_BROWSER:-}" chromium chromium-browser google-chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    has "$browser" && DELTALAB_BROWSER=$(command -v "$browser") && export DELTALAB_BROWSER && return
  done
  missing "Chromium or Chrome" "On Debian: sudo apt-get install chromium. Or set DELTALAB_BROWSER to its path."
}

need_firefox() {
  local browser
  for browser in "${DELTALAB_FIREFOX:-}" firefox firefox-esr /Applications/Firefox.app/Contents/MacOS/firefox; do
    has "$browser" && DELTALAB_FIREFOX=$(command -v "$browser") && export DELTALAB_FIREFOX && return
  done
  missing Firefox "On Debian: sudo apt-get install firefox-esr. Or set DELTALAB_FIREFOX to its path."
}

mkdir -p "$CACHE" "$CARGO_TARGET_DIR"
# Cargo goes by file times, so it would take another checkout's newer build of this package for its own.
once "$CARGO_TARGET_DIR/checkout" "$PWD" touch build.rs
while [ "$1" != -- ]; do
  "need_$1"
  shift
done
shift
exec "$@"

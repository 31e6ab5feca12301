#!/usr/bin/env bash
# Checks that what was written against a released commit still works:  make compat
set -euo pipefail

commit=$1
released=$CARGO_TARGET_DIR/released/$commit
if [ ! -d "$released" ]; then
  rm -rf "$released.part"
  mkdir -p "$released.part"
  git archive "$commit" | tar --extract --directory "$released.part"
  # Another version number keeps Cargo from taking one build of the package for the other.
  perl -0pi -e 's/(name = "deltalab"\nversion = )"[^"]*"/$1"0.0.0"/' "$released.part"/Cargo.{toml,lock}
  # Both ends of these messages come from one build, and they were released as free to change.
  perl -pi -e 's/^pub mod messages;/#[doc(hidden)] $&/' "$released.part/src/lib.rs"
  mv "$released.part" "$released"
fi

# Writes a package's API to a file, as rustdoc's JSON. Left to itself, cargo-semver-checks would ignore the lockfile, and
# build every dependency again for each side.
describe_api() {
  local package=$1 feature=$2 file=$3 json=$CARGO_TARGET_DIR/doc/deltalab.json target=()
  if [ "$feature" != cli ]; then
    target=(--target wasm32-unknown-unknown)
    json=$CARGO_TARGET_DIR/wasm32-unknown-unknown/doc/deltalab.json
  fi
  rm -f "$json"
  RUSTDOC=$PWD/scripts/compat/rustdoc-json.sh cargo rustdoc --quiet --locked --lib --manifest-path "$package/Cargo.toml" \
    --no-default-features --features "$feature" "${target[@]}"
  mv "$json" "$file"
}

for feature in cli worker ui; do
  echo "The Rust API, with the feature $feature"
  before=$released/$feature-$(rustc --version | cut -d ' ' -f 2).json
  after=$CARGO_TARGET_DIR/released/$feature-today.json
  [ -f "$before" ] || describe_api "$released" "$feature" "$before"
  describe_api . "$feature" "$after"
  cargo semver-checks --release-type minor --baseline-rustdoc "$before" --current-rustdoc "$after"
done

echo "The Python packages"
"$DELTALAB_PYTHON" -B -m unittest --quiet tests/compat/test_python_api.py
"$DELTALAB_PYTHON" scripts/compat/python_api.py "$released/www/python" www/python

echo "The released lessons, and Teach's templates"
cargo run --locked --quiet -- check "$released/lessons" "$released"/src/teaching/templates/{graded,practice,python}.md

#!/bin/sh
# Stands in for rustdoc. JSON is an unstable output, and allowing that to Cargo itself would rebuild the dependencies.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Z unstable-options --output-format json --document-private-items --document-hidden-items \
  --cap-lints allow

# Each target installs what it needs, through scripts/tools.sh.
WITH := bash scripts/tools.sh
PORT ?= 8080
WASM_CLIPPY := cargo clippy --locked --target wasm32-unknown-unknown --no-default-features

.PHONY: serve site dist test test-engine test-lessons test-browser test-firefox lint bench
.NOTPARALLEL:

# The lab at http://127.0.0.1:8080, rebuilt when a file changes.
serve:
	$(WITH) port=$(PORT) site -- trunk serve --port $(PORT)

# The same site, in target/site.
site:
	$(WITH) site -- trunk build

# The site to publish, in dist and as dist.zip. It is smaller, and takes several minutes longer to build.
dist:
	$(WITH) site optimiser -- trunk build --release --cargo-profile dist --dist dist
	cd dist && python3 -m zipfile --create ../dist.zip *

test: test-engine test-lessons test-browser

# It asks for the browser too, so that a missing one is named before the long build and not after.
test-engine:
	$(WITH) browser site python -- cargo test --locked

test-lessons:
	$(WITH) site python -- cargo run --locked --quiet -- check lessons

test-browser: site
	$(WITH) browser site -- playwright test --project chromium

test-firefox: site
	$(WITH) firefox site -- playwright test --project firefox

lint:
	$(WITH) site -- cargo fmt --check
	$(WITH) site -- cargo clippy --locked --all-targets -- -D warnings
	$(WITH) site -- $(WASM_CLIPPY) --features worker -- -D warnings
	$(WITH) site -- $(WASM_CLIPPY) --features ui -- -D warnings
	$(WITH) site -- eslint --max-warnings 0
	$(WITH) site -- tsc
	$(WITH) python -- bash scripts/lint-python.sh

# Measures the site that `make dist` built, beside its peers. PARTS may name some of: start worker page planner.
bench:
	$(WITH) browser site python peers -- node bench/run.js dist $(PARTS)

export PATH := $(PATH):$(HOME)/.cargo/bin
# With this set, llama.cpp is built without vector instructions.
unexport SOURCE_DATE_EPOCH

QUERENT := target/release/querent
PYTHON_TOOLS := target/python/bin
DUCKDB_VERSION := 1.5.6-r.1
DUCKDB := target/duckdb/$(DUCKDB_VERSION)
OIDC_PROVIDER := crates/querent/tests/clients/oidc

# These engines cannot be installed here, so their suite runs only on a server that is named.
conformance = $(if $(value $(2)),cargo test --workspace --locked --test sources conformance::$(1) -- --ignored,\
	@echo "Not run: the conformance suite on $(1), which needs $(2)")

.PHONY: demo build dist test test-binaries test-tools fuzz lint lint-rust lint-python lint-web lint-deploy reference bench soak

demo: build
	$(QUERENT) ask --db demo "How many customers are there in each country?"

build:
	scripts/install-tools
	cargo build --release --locked

dist:
	scripts/install-tools
	scripts/dist $(CARGO_FLAGS)

# Downloads and the other linters fill the time in which a Rust build leaves a core idle.
test:
	scripts/install-tools --test
	$(MAKE) --no-print-directory --jobs=2 test-binaries test-tools lint-python lint-web lint-deploy
	cargo test --workspace --locked --no-fail-fast
	cd web && npm test
	$(call conformance,mssql,QUERENT_TEST_MSSQL_URL)
	$(call conformance,oracle,QUERENT_TEST_ORACLE_URL)

test-binaries: lint-rust
	MAKEFLAGS= cargo test --workspace --locked --no-run

test-tools: $(DUCKDB) target/clients $(OIDC_PROVIDER)/node_modules

# The tests that take random inputs and faults, for longer and from a new seed.
FUZZ_SCALE ?= 20
FUZZ_SEED ?= $(shell date +%s)
fuzz: test-tools
	FUZZ_SEED=$(FUZZ_SEED) FUZZ_SCALE=$(FUZZ_SCALE) cargo test --workspace --locked --no-fail-fast -- fuzz:: writable:: faults:: crowding:: properties::a_mend

lint: lint-rust lint-python lint-web lint-deploy

lint-deploy:
	scripts/lint-deploy

lint-rust:
	scripts/install-tools --test
	cargo fmt --all --check
	@for crate in $$(grep -l '^test = false' crates/*/Cargo.toml); do \
		! grep -rn '#\[.*test\]' "$$(dirname $$crate)/src" || { echo "$$crate turns these tests off"; exit 1; }; \
	done
	MAKEFLAGS= cargo clippy --workspace --all-targets --locked -- -D warnings
	MAKEFLAGS= cargo clippy --workspace --no-default-features --locked -- -D warnings

lint-python: $(PYTHON_TOOLS)/mypy
	$(PYTHON_TOOLS)/ruff format --check benchmarks crates/querent/tests/clients
	$(PYTHON_TOOLS)/ruff check benchmarks crates/querent/tests/clients
	$(PYTHON_TOOLS)/mypy --strict benchmarks

lint-web: web/node_modules
	cd web && npm run --silent check && npx vite build --logLevel warn --emptyOutDir --outDir ../target/web-dist
	web/node_modules/.bin/eslint --config web/eslint.config.js --global URL,console,process $(OIDC_PROVIDER)/provider.js
	diff -rq web/dist target/web-dist || { echo "web/dist is out of date: run 'npm run build' in web/"; exit 1; }
	cd web && node scripts/check-size.js

$(PYTHON_TOOLS)/mypy: benchmarks/requirements-lint.txt
	scripts/install-tools --test
	python3 -m venv target/python
	$(PYTHON_TOOLS)/pip install --quiet --requirement $<
	touch $@

# The real clients that the server's tests use.
target/clients: crates/querent/tests/clients/requirements.txt
	scripts/install-tools --test
	python3 -m venv $@
	$@/bin/pip install --quiet --no-compile --requirement $<
	touch $@

# For the web app, and for the real identity provider that the server's tests use.
%/node_modules: %/package-lock.json
	scripts/install-tools --test
	cd $(@D) && npm ci --silent
	touch $@

# DuckDB's library for the tests, from its makers' npm package.
$(DUCKDB):
	scripts/install-tools --test
	rm -rf $(@D) && mkdir -p $(@D)
	cd $(@D) && tar -x --strip-components=1 -f "$$(npm pack --silent \
		"@duckdb/node-bindings-$$(node -p 'process.platform + "-" + process.arch')@$(DUCKDB_VERSION)")"
	touch $@

reference: web/node_modules
	UPDATE_REFERENCE=1 cargo test --workspace --test cli --test agent -- manual:: findings::
	cd web && npm run --silent types

soak: build
	@test -n "$(SHARED)" || { echo "Usage: make soak SHARED=FOLDER" >&2; exit 2; }
	scripts/install-tools --test
	python3 benchmarks/soak.py $(SHARED)

# SHARED is the folder that holds cases/ and data/. Only the last step runs a chat model, for hours:
# it goes on in REPORTS after a stop, and ACCURACY holds its further options, such as --only.
REPORTS ?= target/accuracy
bench: build
	@test -n "$(SHARED)" || { echo "Usage: make bench SHARED=FOLDER" >&2; exit 2; }
	python3 benchmarks/guard.py $(SHARED)
	python3 benchmarks/checker.py $(SHARED)
	scripts/install-tools --test
	python3 benchmarks/postgres_gold.py $(SHARED)
	python3 benchmarks/declining.py $(SHARED)
	python3 benchmarks/retrieval.py $(SHARED)
	python3 benchmarks/postgres_scale.py
	python3 benchmarks/import.py
	python3 -m venv target/vanna
	target/vanna/bin/pip install --quiet 'vanna[fastapi,openai]==2.0.2'
	python3 benchmarks/startup.py $(SHARED) --python target/vanna/bin/python
	python3 benchmarks/load.py $(SHARED) --python target/vanna/bin/python
	cargo build --release --locked --example plain_chat
	python3 benchmarks/accuracy.py $(SHARED) --reports $(REPORTS) $(ACCURACY)

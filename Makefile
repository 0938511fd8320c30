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

.PHONY: demo build test lint reference bench

demo: build
	$(QUERENT) ask --db demo "How many customers are there in each country?"

build:
	scripts/install-tools
	cargo build --release --locked

test: lint $(DUCKDB) target/clients $(OIDC_PROVIDER)/node_modules
	cargo test --workspace --locked --no-fail-fast
	$(call conformance,mssql,QUERENT_TEST_MSSQL_URL)
	$(call conformance,oracle,QUERENT_TEST_ORACLE_URL)

lint: $(PYTHON_TOOLS)/mypy
	scripts/install-tools --test
	cargo fmt --all --check
	$(PYTHON_TOOLS)/ruff format --check benchmarks crates/querent/tests/clients
	$(PYTHON_TOOLS)/ruff check benchmarks crates/querent/tests/clients
	$(PYTHON_TOOLS)/mypy --strict benchmarks
	cargo clippy --workspace --all-targets --locked -- -D warnings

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

# The real identity provider that they use.
$(OIDC_PROVIDER)/node_modules: $(OIDC_PROVIDER)/package-lock.json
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

reference:
	UPDATE_REFERENCE=1 cargo test --workspace --test cli manual

# The benchmarks that need no chat model. SHARED is the folder that holds cases/ and data/.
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

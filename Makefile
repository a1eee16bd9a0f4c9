# The front door to the CMake build. docs/development.md describes each target.

BUILD ?= build
JOBS ?= $(shell nproc)
WERROR ?= OFF
PREFIX ?= /usr/local
ROWS ?= 20000000
RUNS ?= 3
MAKEFLAGS += --no-print-directory

# $(call build,FOLDER,CMAKE OPTIONS)
build = cmake -S . -B $1 -DKEYPROOF_WERROR=$(WERROR) $2 >/dev/null && \
	cmake --build $1 --parallel $(JOBS)
ctest = ctest --parallel $(JOBS) --output-on-failure --no-tests=error --test-dir
pytest = .deps/venv-test/bin/pytest --quiet --numprocesses $(JOBS)

.PHONY: all demo test test-release test-asan test-tsan test-neon test-spark test-tools lint docs \
	bench install clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	@$(call build,$(BUILD),-DKEYPROOF_TESTS=OFF)

demo: all
	@scripts/demo $(BUILD)/keyproof

test: test-release test-asan test-tsan test-neon

test-tools:
	@scripts/install-packages build python test
	@scripts/make-venv .deps/venv-test -r scripts/requirements-test.txt

test-release: test-tools
	@$(call build,$(BUILD),-DKEYPROOF_TESTS=ON)
	$(ctest) $(BUILD)
	KEYPROOF=$(BUILD)/keyproof $(pytest)

test-asan: test-tools
	@$(call build,$(BUILD)/asan,-DKEYPROOF_SANITIZE="address;undefined")
	$(ctest) $(BUILD)/asan
	KEYPROOF=$(BUILD)/asan/keyproof $(pytest)

# DuckDB is not instrumented, so ThreadSanitizer would take its own locking for races.
test-tsan: test-tools
	@$(call build,$(BUILD)/tsan,-DKEYPROOF_SANITIZE=thread)
	$(ctest) $(BUILD)/tsan --exclude-regex duckdb

test-neon: test-tools
	tests/unit/cross/run.sh $(BUILD)/neon

test-spark: all
	@scripts/install-packages python spark
	@scripts/make-venv .deps/venv-spark -r scripts/requirements-spark.txt
	KEYPROOF=$(BUILD)/keyproof .deps/venv-spark/bin/pytest --quiet -m spark

docs: test-tools
	@$(call build,$(BUILD),-DKEYPROOF_TESTS=ON)
	$(BUILD)/function_reference >docs/functions.md

lint:
	@scripts/install-packages build python test lint
	@scripts/make-venv .deps/venv-lint -r scripts/requirements-lint.txt
	@cmake -S . -B $(BUILD)/lint >/dev/null
	@scripts/lint $(BUILD)/lint .deps/venv-lint

bench: all
	@scripts/install-packages python bench
	@scripts/make-venv .deps/venv-bench --upgrade duckdb polars
	@.deps/venv-bench/bin/python -m bench --keyproof $(BUILD)/keyproof --rows $(ROWS) \
		--runs $(RUNS) $(ONLY)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf $(BUILD)

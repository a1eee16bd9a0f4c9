# The front door to the CMake build. docs/development.md describes each target.

BUILD ?= build
JOBS ?= $(shell nproc)
WERROR ?= OFF
PREFIX ?= /usr/local
ROWS ?= 20000000
RUNS ?= 3
CASES ?= 0
LISTEN ?= 127.0.0.1:8080
MAKEFLAGS += --no-print-directory
# Packages are installed uncompiled, so each start of PySpark or dbt would compile them again.
unexport PYTHONDONTWRITEBYTECODE

# $(call build,FOLDER,CMAKE OPTIONS[,TARGET])
build = cmake -S . -B $1 -DKEYPROOF_WERROR=$(WERROR) $2 >/dev/null && \
	cmake --build $1 --parallel $(JOBS) $(if $3,--target $3)
ctest = ctest --parallel $(JOBS) --output-on-failure --no-tests=error --test-dir
pytest = .deps/venv-test/bin/pytest --quiet --numprocesses $(JOBS)
# Python is not instrumented, and leaks by design.
asan_in_python = ASAN_OPTIONS=detect_leaks=0 \
	LD_PRELOAD="$$(cc -print-file-name=libasan.so) libstdc++.so.6"

.PHONY: all demo serve test test-asan test-tsan test-neon test-integration test-spark \
	test-package test-tools spark-tools lint docs bench install package clean
.NOTPARALLEL:

all:
	@scripts/install-packages build
	@$(call build,$(BUILD),-DKEYPROOF_TESTS=OFF)

demo: all
	@scripts/demo $(BUILD)/keyproof

serve: all
	@scripts/install-packages serve
	@scripts/serve-example $(BUILD)/keyproof $(BUILD)/example $(LISTEN)

test-tools:
	@scripts/install-packages build python test
	@scripts/make-venv .deps/venv-test -r scripts/requirements-test.txt

test: test-tools
	@$(call build,$(BUILD),-DKEYPROOF_TESTS=ON)
	$(ctest) $(BUILD)
	KEYPROOF=$(BUILD)/keyproof $(pytest)

test-asan: test-tools
	@$(call build,$(BUILD)/asan,-DKEYPROOF_SANITIZE="address;undefined")
	$(ctest) $(BUILD)/asan
	KEYPROOF=$(BUILD)/asan/keyproof $(pytest) --most-cases $(CASES)
	PYTHONPATH=$(BUILD)/asan/python $(asan_in_python) \
		$(pytest) tests/python/test_arrow.py -k 'not 40000'

# DuckDB is not instrumented, so ThreadSanitizer would take its own locking for races. The
# mutation tests have one thread.
test-tsan: test-tools
	@$(call build,$(BUILD)/tsan,-DKEYPROOF_SANITIZE=thread,unit_tests keyproof)
	$(ctest) $(BUILD)/tsan --exclude-regex 'duckdb|mutate'
	KEYPROOF=$(BUILD)/tsan/keyproof $(pytest) tests/server/test_threads.py tests/server/test_webhooks.py

test-neon:
	@scripts/install-packages build cross
	tests/unit/cross/run.sh $(BUILD)/neon

test-integration: all
	@scripts/install-packages python serve integration postgres
	@scripts/unpack-nginx .deps/nginx
	@scripts/make-venv .deps/venv-integration -r scripts/requirements-integration.txt
	KEYPROOF=$(BUILD)/keyproof .deps/venv-integration/bin/pytest --quiet --numprocesses $(JOBS) \
		-m integration tests/integration

spark-tools: all
	@scripts/install-packages python spark postgres
	@scripts/make-venv .deps/venv-integration -r scripts/requirements-spark.txt
	@cmp -s scripts/spark-jars.xml .deps/spark-jars/list.xml || { rm -rf .deps/spark-jars && \
		mvn --quiet --batch-mode --file scripts/spark-jars.xml dependency:copy-dependencies \
			-DincludeGroupIds=io.delta,org.apache.iceberg -DoutputDirectory=$(CURDIR)/.deps/spark-jars && \
		cp scripts/spark-jars.xml .deps/spark-jars/list.xml; }

test-spark: spark-tools
	KEYPROOF=$(BUILD)/keyproof PYTHONPATH=$(BUILD)/python .deps/venv-integration/bin/pytest --quiet \
		--numprocesses $(JOBS) --dist loadfile -m spark

test-package: package
	@scripts/install-packages package-test
	@scripts/make-venv .deps/venv-python -r scripts/requirements-python.txt
	@scripts/make-venv .deps/venv-python --force-reinstall --no-deps dist/*.whl
	KEYPROOF=.deps/venv-python/bin/keyproof KEYPROOF_BUILD=$(BUILD) .deps/venv-python/bin/pytest \
		--quiet --numprocesses $(JOBS) tests/package tests/python

docs: test-tools
	@$(call build,$(BUILD),-DKEYPROOF_TESTS=ON)
	$(BUILD)/function_reference >docs/functions.md

lint:
	@scripts/install-packages build python test lint
	@scripts/make-venv .deps/venv-lint -r scripts/requirements-lint.txt
	@mkdir -p .deps/web-lint && cp scripts/web-lint/package.json .deps/web-lint
	@npm install --prefix .deps/web-lint --loglevel error --no-audit --no-fund --ignore-scripts
	@cmake -S . -B $(BUILD)/lint >/dev/null
	@scripts/lint $(BUILD)/lint .deps/venv-lint .deps/web-lint/node_modules

bench: all
	@scripts/install-packages python bench
	@scripts/make-venv .deps/venv-bench --upgrade -r scripts/requirements-bench.txt
	@scripts/make-venv .deps/venv-httpfs --upgrade -r scripts/requirements-httpfs.txt
	@scripts/make-venv .deps/venv-integration -r scripts/requirements-spark.txt
	@PYTHONPATH=$(BUILD)/python .deps/venv-bench/bin/python -m bench --keyproof $(BUILD)/keyproof \
		--rows $(ROWS) --runs $(RUNS) $(if $(CHART),--chart $(CHART)) $(ONLY)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)
	@if [ -z "$(DESTDIR)" ] && [ -w /etc/ld.so.cache ]; then /sbin/ldconfig; fi

package:
	@scripts/install-packages build python package
	@scripts/make-venv .deps/venv-package -r scripts/requirements-package.txt
	@rm -rf dist/keyproof[-_]* && mkdir -p dist
	@$(call build,$(BUILD),-DKEYPROOF_TESTS=OFF)
	cd $(BUILD) && cpack >/dev/null && mv keyproof_*.deb $(CURDIR)/dist
	scripts/make-wheel .deps/venv-package dist

clean:
	rm -rf $(BUILD) build-wheel dist

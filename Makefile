# The front door to the CMake build. docs/development.md describes each target.

BUILD ?= build
JOBS ?= $(shell nproc)
WERROR ?= OFF
PREFIX ?= /usr/local
MAKEFLAGS += --no-print-directory

.PHONY: all install clean

all:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) --log-level=NOTICE -DKEYPROOF_TESTS=OFF -DKEYPROOF_WERROR=$(WERROR)
	@cmake --build $(BUILD) --parallel $(JOBS)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf $(BUILD)

# A thin front for the CMake presets. It needs micromamba, mamba or conda, and fetches the rest.

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/graft
export GRAFT_TOOLCHAIN := $(CACHE)/toolchain-$(shell sha256sum environment.yml | cut -c1-12)
export PATH := $(GRAFT_TOOLCHAIN)/bin:$(PATH)
SHELL := /bin/bash

CONDA := $(firstword $(shell command -v micromamba mamba conda))
READY := $(GRAFT_TOOLCHAIN)/.ready
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local

.PHONY: all build configure test toolchain clean

all: configure
	@cmake --build --preset default -j $(JOBS) --target product

# Builds chosen targets: make build TARGETS="trees_test rules_test"
build: configure
	@cmake --build --preset default -j $(JOBS) --target $(or $(TARGETS),all)

test: build
	@ctest --preset default -j $(JOBS)

toolchain: $(READY)
	@echo $(GRAFT_TOOLCHAIN)

clean:
	rm -rf build

configure: $(READY)
	@grep -qsF $(GRAFT_TOOLCHAIN) build/build.ninja || cmake --preset default --fresh

$(READY):
	$(if $(CONDA),,$(error Graft needs micromamba, mamba or conda on PATH to fetch its toolchain))
	@echo "Creating the toolchain in $(GRAFT_TOOLCHAIN)" >&2
	@rm -rf $(GRAFT_TOOLCHAIN)
	@$(CONDA) env create --yes --quiet --prefix $(GRAFT_TOOLCHAIN) --file environment.yml >&2
	@touch $@

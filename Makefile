# A thin front for the CMake presets. It needs micromamba, mamba or conda, and fetches the rest.

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/graft
export GRAFT_TOOLCHAIN := $(CACHE)/toolchain-$(shell sha256sum environment.yml | cut -c1-12)
export PATH := $(GRAFT_TOOLCHAIN)/bin:$(PATH)
SHELL := /bin/bash

CONDA := $(firstword $(shell command -v micromamba mamba conda))
READY := $(GRAFT_TOOLCHAIN)/.ready
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local

DEMO := --table sales=examples/rule_plugin/sales.csv -f examples/rule_plugin/demo.sql
DEMO_PLUGIN := --plugin build/lib/examples/libexample_rule.so

.PHONY: all build configure test demo lint bench function-list rule-catalogue install package toolchain clean

all: configure
	@cmake --build --preset default -j $(JOBS) --target product

# Builds chosen targets: make build TARGETS="trees_test rules_test"
build: configure
	@cmake --build --preset default -j $(JOBS) --target $(or $(TARGETS),all)

test: build
	@ctest --preset default -j $(JOBS)

demo: all
	@cmake --build --preset default -j $(JOBS) --target example_rule
	@echo; cat examples/rule_plugin/demo.sql
	@echo; build/bin/graft sql $(DEMO) $(DEMO_PLUGIN)
	@printf '\nThe optimized plan without the plugin:\n\n'
	@build/bin/graft explain --phase optimized $(DEMO)
	@printf '\nAnd with it:\n\n'
	@build/bin/graft explain --phase optimized $(DEMO) $(DEMO_PLUGIN)

# Checks chosen files or folders: make lint PATHS="session tools/cli/main.cc"
lint: configure
	@cmake --build --preset default --target build.ninja >/dev/null
	@python -m tools.lint --cache $(CACHE)/tidy --jobs $(JOBS) $(PATHS)

# Options go in ARGS: make bench ARGS="--scale 10 --rounds 3"
bench: all
	@cmake --build --preset default -j $(JOBS) --target graft-bench-api graft-bench-native
	@python -m tools.bench --cache $(CACHE)/bench $(ARGS)

function-list: all
	@python -m tools.function_list

rule-catalogue: all
	@python -m tools.rule_catalogue

install: all
	@cmake --install build --prefix "$(PREFIX)"

package: all
	@cpack --config build/CPackConfig.cmake -B build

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

#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "graft/rules/module.h"

namespace graft {

// Opens a shared module and runs its GRAFT_PLUGIN block. `libfoo.so` gives the module "foo". The
// library is never unloaded: nodes and functions from it may be anywhere.
Module load_module(const std::filesystem::path& path);

// The names that a module provides, each as "category:name". Saved a line each as `libfoo.manifest`
// beside the module, they let a Registry put off loading it until one is asked for.
std::vector<std::string> manifest(const Module& module);
std::string manifest_key(std::string_view category, std::string_view name);

// Where the modules that ship with Graft are: `graft/` beside libgraft.
std::filesystem::path installed_modules();

}  // namespace graft

#pragma once

// Rules to check, each in a plugin of its own.

#include <vector>

#include "graft/algebra/algebra.h"

namespace graft::check_test {

// The generator was developed against these.
std::vector<Module> planted_rules();
// And was frozen before these were written.
std::vector<Module> later_rules();

std::vector<Module> sound_rules();

inline Module plugin_of(Rule rule, Placement placement = {}) {
  Module module(rule.name() + "Plugin");
  module.rule(std::move(rule), std::move(placement));
  return module;
}

}  // namespace graft::check_test

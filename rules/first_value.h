#pragma once

#include <utility>

#include "graft/rules/rule.h"

namespace graft {

// Uses a GRAFT_RULE_TO as a function: the value of its first case that accepts this node, or else a
// default-constructed one.
template <class Result>
Result first_value(const Rule& rule, const Tree& tree, Context& context) {
  Result first{};
  rule.offer<Result>(tree, context, [&](const Case& /*which*/, Result value) {
    first = std::move(value);
    return false;
  });
  return first;
}

}  // namespace graft

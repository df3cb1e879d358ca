#pragma once

#include <map>
#include <optional>
#include <string>

#include "graft/algebra/data/value.h"
#include "graft/algebra/expressions/unresolved.h"

namespace graft {

struct Variable {
  Value value;
  Expr initial;  // as parsed: SET VAR x = DEFAULT evaluates it again
};

// By their keys.
using Variables = std::map<std::string, Variable>;

// `system.session.x` in lower case, for that name, `session.x` or `x`.
std::optional<std::string> variable_key(const NameParts& name);

}  // namespace graft

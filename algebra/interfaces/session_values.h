#pragma once

// The values that a statement can name without reading a table.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graft/algebra/data/value.h"

namespace graft {

// What the markers `?` and `:name` stand for. Each becomes a literal, and is never read as SQL.
struct Parameters {
  std::vector<Value> positional{};
  std::map<std::string, Value, std::less<>> named{};
};

// A service in a job's context.
class SessionValues {
 public:
  virtual ~SessionValues() = default;
  // `x`, `session.x` or `system.session.x`.
  virtual std::optional<Value> variable(const std::vector<std::string>& name) const = 0;
  virtual std::string current_database() const = 0;
};

// The name of the account that the process runs under.
std::string current_user();

}  // namespace graft

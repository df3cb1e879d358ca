#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "graft/session/session.h"

namespace graft::bench {

// A session that also has the function `first_link(line)`.
class Jobs {
 public:
  using Rows = std::vector<std::vector<Value>>;

  explicit Jobs(size_t threads);

  Rows run(const std::string& job, const std::string& argument);

 private:
  size_t threads_;
  Session session_;
};

}  // namespace graft::bench

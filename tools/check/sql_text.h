#pragma once

#include <string>
#include <vector>

#include "graft/tools/check/comparison.h"
#include "graft/tools/check/trial.h"

namespace graft::check {

struct SqlText {
  std::vector<std::string> setup;  // creates and fills the tables that the query reads
  std::string query;
  Expectation expectation;
};

SqlText to_sql(const Trial& trial);

}  // namespace graft::check

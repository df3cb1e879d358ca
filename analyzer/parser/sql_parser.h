#pragma once

#include <memory>

#include "graft/algebra/interfaces/phases.h"

namespace graft::parser {

// Spark SQL 4.1, as docs/sql.md describes it.
std::shared_ptr<Parser> sql_parser();

}  // namespace graft::parser

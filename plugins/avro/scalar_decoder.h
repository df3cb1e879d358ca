#pragma once

#include <string>

#include "graft/algebra/data/column_builder.h"
#include "graft/plugins/avro/skipper.h"

namespace graft::avro {

// Where a value goes.
struct Target {
  ColumnBuilder& column;
  std::string path;  // for errors
  bool julian_dates = false;
};

// Empty if the column's type cannot hold the values.
Step scalar_decoder(const Type& written, const Type& expected, const Target& target);

}  // namespace graft::avro

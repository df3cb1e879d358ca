#pragma once

#include "graft/algebra/data/column_builder.h"
#include "graft/plugins/avro/skipper.h"

namespace graft::avro {

// Appends a row of the type `written` to a struct, skipping the fields that the struct lacks.
// `expected` is the schema that the user gave, to which Avro's rules resolve the file's; or else
// `written` itself. All three outlive the step.
Step row_decoder(const Type& written, const Type& expected, ColumnBuilder& into, bool julian_dates);

}  // namespace graft::avro

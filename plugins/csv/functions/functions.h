#pragma once

#include "graft/rules/module.h"

namespace graft::csv {

// from_csv and schema_of_csv.
void define_reading(Module& module);
// to_csv.
void define_writing(Module& module);

}  // namespace graft::csv

#pragma once

// What a field's metadata says of its SQL type beyond Arrow's format: the name of a user-defined
// type, and the units of an interval.

#include <string>

#include "graft/algebra/data/type.h"

namespace graft::c_data {

// In the encoding of ArrowSchema::metadata. Empty if there is nothing to say.
std::string metadata_of(DataType type);
// `metadata` may be null. What does not fit `type` is ignored, as are other programs' extensions.
DataType with_metadata(DataType type, const char* metadata);

}  // namespace graft::c_data

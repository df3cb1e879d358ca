#pragma once

// Filters on the fields of structs skip partitions too. For that, fields are numbered after the
// table's columns, level by level, as Segment::ranged has them.

#include "graft/algebra/interfaces/source.h"

namespace graft::cache {

// The filters, with each field that they read as an InputColumn of that number.
Exprs with_fields_as_columns(Exprs filters, const Schema& schema);

}  // namespace graft::cache

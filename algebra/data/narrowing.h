#pragma once

// A narrowed type is another with some of the fields of its structs left out, at any depth. The
// rest keep their names and order, each struct keeps a field, and a map keeps all of its key. A
// user-defined type is never narrowed, nor a struct in which two names differ only in letter case.

#include <cstdint>
#include <optional>

#include "graft/algebra/data/column.h"

namespace graft {

// Whether this is a struct that may lose fields.
bool can_lose_fields(DataType type);
// Also true of the type itself.
bool is_narrowing(DataType narrow, DataType whole);
// Where field `index` of the struct `from` is in `to`. Either is a narrowing of the other.
std::optional<uint32_t> position_in(DataType to, DataType from, uint32_t index);
// The column with only the fields of `type`. No values are copied.
Column narrowed(const Column& column, DataType type);

}  // namespace graft

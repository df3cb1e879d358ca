#pragma once

// The tagged union: a value of one of several types, its members. It is stored as a struct of
// `tag`, the name of the member that it holds, and a field for each member, of which the others are
// NULL.

#include <span>
#include <string>

#include "graft/algebra/data/column.h"

namespace graft {

// A member with no name takes its type's, and a name that is taken gets `_2`, `_3` and so on.
DataType union_type(Schema members);
bool is_union(DataType type);
inline std::span<const Field> members_of(DataType type) { return type.fields().subspan(1); }

// `int`, `array`, `point`: the first word of the type.
std::string default_member_name(DataType type);

// Values of one member's type, none of them NULL, as values of the union.
Column as_member(DataType type, size_t member, const Column& values);

}  // namespace graft

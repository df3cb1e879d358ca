#pragma once

// Casts and text for unions, and for the types that have a TypeBehaviour. Any other named type is
// cast and printed as its storage is.

#include <optional>

#include "graft/algebra/user_types/behaviour.h"

namespace graft {

// Whether find_user_cast() decides this cast, and not the rules for built-in types.
bool is_user_cast(DataType from, DataType to);
// The step in the middle of the cast: ordinary ones lead to its `from`, and on from its `to`.
std::optional<UserCast> find_user_cast(DataType from, DataType to);
// Text becomes a type that parses, and a member its union, without a CAST.
bool is_implicit_user_cast(DataType from, DataType to);

bool has_own_text(DataType type);
// What is printed for a value of such a type: its text, or the member that a union holds.
Value as_shown(const Value& value);
// What a file of text holds for a scalar, which is read back without its class.
Value as_stored(const Value& value);

}  // namespace graft

#pragma once

// What the phases promise. Each is a Contract: it says what is wrong, if anything.

#include <optional>
#include <string>

#include "graft/trees/tree.h"

namespace graft {

// Every node of a logical plan is resolved, subqueries included.
std::optional<std::string> stays_resolved(const Tree& input, const Tree& result);
// A logical or physical result has the input's column names and types.
std::optional<std::string> keeps_schema(const Tree& input, const Tree& result);
// Each column that a logical or physical node reads is there to read, with that type, and is not
// claimed to be non-null where it may be NULL.
std::optional<std::string> no_dangling_columns(const Tree& input, const Tree& result);
// The fields of each built-in node fit each other, and each scan fits its table. It takes longer
// than the others, and is for plans that come from outside.
std::optional<std::string> is_well_formed(const Tree& input, const Tree& result);

}  // namespace graft

#pragma once

// What a user-defined type does in its own way. Like the interned DataType that it belongs to, this
// is known to the whole process: a value is printed far from any session. Only the type's name in
// SQL is a session's. graft/session/native/user_types.h derives all of it from a class.

#include <functional>
#include <string>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/rules/module.h"

namespace graft {

// Takes a plain column without NULLs, and gives a column as long.
using ColumnMap = std::function<Column(const Column&)>;

// The same for any column. A NULL stays one, of type `result`, and `map` does not see it.
Column map_values(const Column& column, DataType result, const ColumnMap& map);

struct UserCast {
  DataType from;
  DataType to;
  ColumnMap convert;
};

struct TypeBehaviour {
  std::string owner;  // tells the class from any other that claims the same type
  bool prints = false;
  bool parses = false;
  // Both or neither. Values are equal, and ordered, as their keys are.
  DataType key_type{};
  ColumnMap key{};
  // To and from the type, the preferred first. Among them is one to STRING if it prints, one from
  // STRING if it parses, and last of all one from its storage. They are asked for late, as they
  // name types that may name this one.
  std::function<std::vector<UserCast>()> casts{};
};

// Throws if another owner has defined `type`, or if its keys cannot be compared.
void define_behaviour(DataType type, TypeBehaviour behaviour);
// Null for a type that has none. It is never freed.
const TypeBehaviour* behaviour_of(DataType type);

// For a source that learns that a type has a key, perhaps with no class loaded to compute it.
void expect_key(DataType type);
// Whether the type itself has a key, or is expected to.
bool has_key(DataType type);

// False until either of the above is first given a type, so that other programs pay nothing.
bool any_user_types();

// Provided under the type's name, it lets SQL spell the type.
class NamedType final : public Extension {
 public:
  static constexpr auto category = "type";

  explicit NamedType(DataType type) : type_(type) {}
  DataType type() const { return type_; }

 private:
  DataType type_;
};

}  // namespace graft

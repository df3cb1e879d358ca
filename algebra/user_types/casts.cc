#include "graft/algebra/user_types/casts.h"

#include <algorithm>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/user_types/unions.h"

namespace graft {
namespace {

bool is_built_in(DataType type) { return type.user_name().empty(); }
bool is_number(DataType type) { return is_built_in(type) && type.is_numeric(); }
bool has_own_casts(DataType type) { return is_union(type) || behaviour_of(type); }

// Text is not read as a number here, or any text would suit any member.
bool widens(DataType from, DataType to) {
  return !from.is(TypeId::string) && common_type(from, to) == to;
}

Column without_name(const Column& values) {
  auto stored = std::make_shared<ColumnData>(*values);
  stored->type = values->type.without_name();
  return stored;
}

// The one member of that very type, or else the first that it widens to.
std::optional<UserCast> cast_to_union(DataType from, DataType to) {
  const auto members = members_of(to);
  if (std::ranges::count(members, from, &Field::type) > 1) return std::nullopt;
  auto found = std::ranges::find(members, from, &Field::type);
  if (found == members.end()) {
    found = std::ranges::find_if(members, std::bind_front(widens, from), &Field::type);
  }
  if (found == members.end()) return std::nullopt;
  return UserCast{found->type, to, std::bind_front(as_member, to, found - members.begin())};
}

std::vector<UserCast> casts_of(DataType type) {
  const TypeBehaviour* behaviour = behaviour_of(type);
  if (!behaviour) return {};
  std::vector<UserCast> casts = behaviour->casts();
  casts.push_back({type, type.without_name(), without_name});
  return casts;
}

std::optional<UserCast> listed_cast(DataType from, DataType to) {
  for (const DataType side : {from, to}) {
    for (UserCast& cast : casts_of(side)) {
      if (cast.from == from && cast.to == to) return std::move(cast);
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_user_cast(DataType from, DataType to) {
  // That goes by cast_text(), as for any nested value.
  if (is_union(from) && to == TypeId::string) return false;
  return from != to && !from.is(TypeId::null) && (has_own_casts(from) || has_own_casts(to));
}

std::optional<UserCast> find_user_cast(DataType from, DataType to) {
  if (auto cast = listed_cast(from, to)) return cast;
  if (is_union(to)) return cast_to_union(from, to);
  if (is_union(from) || is_built_in(from) == is_built_in(to)) return std::nullopt;

  // One cast for numbers serves all numbers, though none is cut short on its way in.
  const bool inward = is_built_in(from);
  for (UserCast& cast : casts_of(inward ? to : from)) {
    if (is_number(to) && is_number(cast.to)) return std::move(cast);
    if (is_number(from) && is_number(cast.from)) {
      return widens(from, cast.from) ? std::optional(std::move(cast)) : std::nullopt;
    }
  }
  // Text is read as the storage only where that is how the type prints.
  if (from == TypeId::string && has_own_text(to)) return std::nullopt;
  if (!can_cast(from.without_name(), to.without_name())) return std::nullopt;
  return inward ? listed_cast(to.without_name(), to) : listed_cast(from, from.without_name());
}

bool is_implicit_user_cast(DataType from, DataType to) {
  if (is_union(to)) return cast_to_union(from, to).has_value();
  const TypeBehaviour* behaviour = behaviour_of(to);
  return behaviour && behaviour->parses && from == TypeId::string;
}

bool has_own_text(DataType type) {
  const TypeBehaviour* behaviour = behaviour_of(type);
  return behaviour ? behaviour->prints : is_union(type);
}

Value as_shown(const Value& value) {
  if (value.is_null() || !has_own_text(value.type())) return value;
  if (!is_union(value.type())) {
    const auto print = listed_cast(value.type(), TypeId::string);
    return print ? value_at(print->convert(flatten(repeat(value, 1))), 0) : value;
  }
  const auto members = std::span(value.parts()).subspan(1);
  const auto held = std::ranges::find(members, false, &Value::is_null);
  return held == members.end() ? Value("null") : as_shown(*held);
}

Value as_stored(const Value& value) {
  if (value.type().is_nested() || !has_own_text(value.type())) return value;
  return value_at(without_name(repeat(value, 1)), 0);
}

}  // namespace graft

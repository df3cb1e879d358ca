#include "graft/algebra/user_types/unions.h"

#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace graft {

DataType union_type(Schema members) {
  Schema fields = {{"tag", TypeId::string}};
  std::vector<std::string> spelled;
  for (Field& member : members) {
    const std::string usual = default_member_name(member.type);
    const std::string wanted = member.name.empty() ? usual : member.name;
    const auto has_its_name = [&](const Field& other) {
      return absl::EqualsIgnoreCase(other.name, member.name);
    };
    member.name = wanted;
    for (int n = 2; std::ranges::any_of(fields, has_its_name); ++n) {
      member.name = fmt::format("{}_{}", wanted, n);
    }
    spelled.push_back((member.name == usual ? "" : member.name + ":") + to_string(member.type));
    fields.push_back(member);
  }
  return DataType::named(fmt::format("union<{}>", fmt::join(spelled, ",")),
                         DataType::structure(std::move(fields)));
}

bool is_union(DataType type) {
  return type.is(TypeId::structure) && type.user_name().starts_with("union<") &&
         type.fields().size() > 1 && type.fields()[0].type == TypeId::string;
}

std::string default_member_name(DataType type) {
  const std::string name = to_string(type);
  return name.substr(0, name.find_first_of("<( "));
}

Column as_member(DataType type, size_t member, const Column& values) {
  auto column = new_column(type, values->size);
  column->children.push_back(flatten(repeat(Value(members_of(type)[member].name), values->size)));
  for (const Field& field : members_of(type)) {
    column->children.push_back(flatten(repeat(Value::null(field.type), values->size)));
  }
  column->children[member + 1] = values;
  return column;
}

}  // namespace graft

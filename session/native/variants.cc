#include "graft/session/native/variants.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <boost/core/demangle.hpp>

#include "graft/algebra/data/column_builder.h"
#include "graft/trees/error.h"

namespace graft::native {

std::string class_name(const std::type_info& type) {
  std::string name = boost::core::demangle(type.name());
  name.erase(std::min(name.find('<'), name.size()));
  return absl::AsciiStrToLower(name.substr(name.rfind(':') + 1));
}

TaggedRows::TaggedRows(DataType type, size_t size, absl::FunctionRef<size_t(size_t)> member_at)
    : holding(members_of(type).size()), column(new_column(type, size)) {
  ColumnBuilder names(TypeId::string);
  for (const Field& member : members_of(type)) names.append_string(member.name);
  names.append_null();

  std::vector<uint32_t> tags(size);
  for (uint32_t row = 0; row < size; ++row) {
    tags[row] = static_cast<uint32_t>(std::min(member_at(row), holding.size()));
    if (tags[row] < holding.size()) holding[tags[row]].push_back(row);
  }
  column->children.push_back(flatten(names.finish(), {tags.data(), size}));
  column->nulls = column->children[0]->nulls;
  column->owners = column->children[0]->owners;
}

size_t held_member(const ColumnData& column, size_t row) {
  for (size_t i = 1; i < column.children.size(); ++i) {
    if (!column.children[i]->is_null(row)) return i - 1;
  }
  throw Error("NOT_NULL_ASSERT_VIOLATION",
              fmt::format("A value of type {} holds none of its members.", to_sql(column.type)));
}

}  // namespace graft::native

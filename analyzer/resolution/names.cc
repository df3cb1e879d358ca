#include "graft/analyzer/resolution/names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include "graft/analyzer/checks/messages.h"

namespace graft::analyzer {
namespace {

// Of the table, only the last part counts.
size_t hash_ignoring_case(NameSpan table, std::string_view name) {
  size_t hash = 0;
  for (const std::string_view part : {table.empty() ? std::string_view() : table.back(), name}) {
    for (const char c : part) hash = hash * 131 + static_cast<uint8_t>(absl::ascii_tolower(c));
  }
  return hash;
}

}  // namespace

bool NamedColumn::is_of(NameSpan qualifier) const {
  if (qualifier.empty()) return !hidden;
  return table && table->size() >= qualifier.size() &&
         std::ranges::equal(qualifier, NameSpan(*table).last(qualifier.size()),
                            absl::EqualsIgnoreCase);
}

Names::Names(const Attributes& attributes) {
  columns_.reserve(attributes.size());
  for (const AttributeRef& attribute : attributes) add({attribute->name, attribute});
}

std::vector<NamedColumn> Names::visible() const {
  std::vector<NamedColumn> found = columns_;
  std::erase_if(found, [](const NamedColumn& column) { return column.hidden; });
  return found;
}

absl::InlinedVector<const NamedColumn*, 2> Names::candidates(NameSpan qualifier,
                                                             std::string_view name) const {
  absl::InlinedVector<const NamedColumn*, 2> found;
  const auto consider = [&](const NamedColumn& column) {
    if (column.name.size() == name.size() && !(column.hidden && qualifier.empty()) &&
        absl::EqualsIgnoreCase(column.name, name) && column.is_of(qualifier)) {
      found.push_back(&column);
    }
  };
  // Making an index costs about as much as this many searches.
  constexpr size_t most_searches = 24;
  if (++searches_ <= most_searches) {
    std::ranges::for_each(columns_, consider);
    return found;
  }

  const bool by_table = !qualifier.empty();
  Index& index = by_table ? by_table_and_name_ : by_name_;
  if (index.size == 0) index.positions.reserve(columns_.size());
  for (; index.size < columns_.size(); ++index.size) {
    const NamedColumn& column = columns_[index.size];
    const NameSpan table = by_table && column.table ? NameSpan(*column.table) : NameSpan();
    index.positions[hash_ignoring_case(table, column.name)].push_back(index.size);
  }
  const auto positions = index.positions.find(hash_ignoring_case(qualifier, name));
  if (positions == index.positions.end()) return found;
  for (const uint32_t position : positions->second) consider(columns_[position]);
  return found;
}

void Names::move_to_front(size_t position) {
  if (position == 0) return;
  const auto column = columns_.begin() + static_cast<ptrdiff_t>(position);
  std::rotate(columns_.begin(), column, column + 1);
  *this = Names(std::move(columns_));
}

void Names::make_nullable_from(size_t position) {
  for (NamedColumn& column : std::span(columns_).subspan(position)) {
    column.value = as_nullable(AttributeRef(column.value));
  }
}

std::optional<Names::Match> Names::find(NameSpan name) const {
  for (size_t parts = name.size(); parts > 0; --parts) {
    const auto found = candidates(name.first(parts - 1), name[parts - 1]);
    if (found.empty()) continue;
    for (const NamedColumn* other : found) {
      if (other == found[0] || (other->value.is(Attribute) && other->value == found[0]->value)) {
        continue;
      }
      const std::string first = to_string(*found[0]);
      const std::string second = to_string(*other);
      throw Error(
          "AMBIGUOUS_REFERENCE",
          fmt::format("The name {} is ambiguous: {}.", quoted(name.first(parts)),
                      first == second ? "more than one column has it"
                                      : fmt::format("it could be `{}` or `{}`", first, second)));
    }
    return Match{found[0], name.subspan(parts)};
  }
  return std::nullopt;
}

std::string to_string(const NamedColumn& column) {
  if (!column.table || column.table->empty()) return column.name;
  return column.table->back() + "." + column.name;
}

std::string to_string(const Names& names) {
  return absl::StrJoin(names.columns(), ", ", [](std::string* out, const NamedColumn& column) {
    out->append(to_string(column));
  });
}

NamedPlan named(Names names, Plan plan) {
  return NamedPlan(Named(std::make_shared<const Names>(std::move(names)), std::move(plan)));
}

NamedPlan named(const Plan& plan) { return named(Names(output_of(plan)), plan); }

NamedPlan project(std::vector<NamedColumn> columns, const Plan& input, Context& context) {
  Exprs exprs;
  exprs.reserve(columns.size());
  ColumnSet given;
  for (NamedColumn& column : columns) {
    const auto* attribute = column.value.as(Attribute);
    const bool passes_through =
        attribute && attribute->name == column.name && output_ids(input).contains(attribute->id);
    if (passes_through && !given.contains(attribute->id)) {
      given.insert(attribute->id);
      exprs.push_back(column.value);
    } else {
      exprs.push_back(new_alias(column.value, column.name, context));
      // In `SELECT a, a`, both names go on meaning the first, and so are not ambiguous.
      if (!passes_through) column.value = to_attribute(exprs.back());
    }
  }
  const bool is_identity = std::ranges::equal(exprs, output_of(input), std::equal_to<Tree>());
  return named(Names(std::move(columns)), is_identity ? input : Project(std::move(exprs), input));
}

NamedPlan without_hidden(const NamedPlan& input, Context& context) {
  if (std::ranges::none_of(input->names->columns(), &NamedColumn::hidden)) return input;
  return project(input->names->visible(), input->plan, context);
}

const Plan& comparable(const Plan& plan) {
  for (const AttributeRef& column : output_of(plan)) {
    if (column->type.is_orderable()) continue;
    throw Error("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE",
                fmt::format("Rows cannot be compared on `{}`, whose type is {}.", column->name,
                            to_sql(column->type)));
  }
  return plan;
}

Plan distinct_rows(const Plan& input) {
  return Aggregate(to_exprs(output_of(comparable(input))), {}, input);
}

}  // namespace graft::analyzer

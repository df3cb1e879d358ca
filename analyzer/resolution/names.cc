#include "graft/analyzer/resolution/names.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include "graft/analyzer/checks/messages.h"

namespace graft::analyzer {
namespace {

size_t hash_ignoring_case(std::string_view name) {
  size_t hash = 0;
  for (const char c : name) hash = hash * 131 + static_cast<uint8_t>(absl::ascii_tolower(c));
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
  if (indexed_ == 0) index_.reserve(columns_.size());
  for (; indexed_ < columns_.size(); ++indexed_) {
    index_[hash_ignoring_case(columns_[indexed_].name)].push_back(indexed_);
  }
  absl::InlinedVector<const NamedColumn*, 2> found;
  const auto positions = index_.find(hash_ignoring_case(name));
  if (positions == index_.end()) return found;
  for (const uint32_t position : positions->second) {
    const NamedColumn& column = columns_[position];
    if (column.is_of(qualifier) && absl::EqualsIgnoreCase(column.name, name)) {
      found.push_back(&column);
    }
  }
  return found;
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
  Names names;
  absl::flat_hash_set<ColumnId> given;
  for (NamedColumn& column : columns) {
    const auto* attribute = column.value.as(Attribute);
    const bool passes_through =
        attribute && attribute->name == column.name && output_ids(input).contains(attribute->id);
    if (passes_through && given.insert(attribute->id).second) {
      exprs.push_back(column.value);
    } else {
      exprs.push_back(new_alias(column.value, column.name, context));
      // In `SELECT a, a`, both names go on meaning the first, and so are not ambiguous.
      if (!passes_through) column.value = to_attribute(exprs.back());
    }
    names.add(std::move(column));
  }
  const bool is_identity = std::ranges::equal(exprs, output_of(input), std::equal_to<Tree>());
  return named(std::move(names), is_identity ? input : Project(std::move(exprs), input));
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

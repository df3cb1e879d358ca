// Reasoning with dependencies. Those of each node are in node_dependencies.cc.

#include "graft/algebra/plans/dependencies.h"

#include <ranges>
#include <utility>

#include "graft/algebra/algebra.h"

namespace graft {
namespace {

// Forgetting a fact is always safe, and keeps the work for each node of a huge plan bounded.
constexpr size_t most_facts = 128;
constexpr uint32_t largest_expression = 64;

ColumnSet set_of(ColumnId column) {
  ColumnSet set;
  set.insert(column);
  return set;
}

// Rows that agree on these columns agree on `value`.
std::optional<ColumnSet> deciding_columns(const Expr& value) {
  if (const auto* column = value.as(Attribute)) return set_of(column->id);
  if (!deterministic(value)) return std::nullopt;
  ColumnSet columns;
  const bool exact = walk(value, [&](const Tree& part) {
    const auto* column = part.as(Attribute);
    if (column) columns.insert(column->id);
    const bool hides = column ? !agreeing_means_identical(column->type) : Plan::holds(part);
    return hides ? Next::stop : Next::descend;
  });
  return exact ? std::optional(std::move(columns)) : std::nullopt;
}

bool is_integer(const Expr& value) {
  return type_of(value).is_integral() && type_of(value).user_name().empty();
}

// The column that can be told from `value`. Integers never wrap around: that is an error.
const AttributeNode* revealed_column(const Expr& whole) {
  const Expr* value = &whole;
  while (is_integer(*value) && !value->is(Attribute)) {
    const auto* sum = value->is(Add) || value->is(Subtract) ? value->as(Arithmetic) : nullptr;
    if (sum && sum->right.is(Literal) && !nullable(sum->right)) {
      value = &sum->left;
    } else if (const auto* cast = value->as(Cast); cast && is_integer(cast->child)) {
      value = &cast->child;
    } else {
      break;
    }
  }
  return value->as(Attribute);
}

}  // namespace

bool agreeing_means_identical(DataType type) {
  if (type.is_floating() || type.is(TypeId::map) || !type.user_name().empty()) return false;
  if (type.storage() == Storage::list) return agreeing_means_identical(type.element());
  return !type.is_nested() ||
         std::ranges::all_of(type.fields(), agreeing_means_identical, &Field::type);
}

bool Dependencies::is_key(const ColumnSet& columns) const {
  return key_ && (columns.includes(*key_) || closure(columns).includes(*key_));
}

ColumnSet Dependencies::closure(ColumnSet columns) const {
  bool grew = true;
  const auto add = [&](const ColumnSet& more) {
    if (columns.includes(more)) return;
    columns |= more;
    grew = true;
  };
  const auto follow = [&](const auto& dependencies, const auto& equalities) {
    for (const ColumnSet& equal : equalities) {
      if (columns.intersects(equal)) add(equal);
    }
    for (const auto& [from, to] : dependencies) {
      if (columns.includes(from)) add(to);
    }
  };
  for (bool forwards = true; std::exchange(grew, false); forwards = !forwards) {
    if (key_ && columns.includes(*key_)) return columns | columns_;
    if (forwards) {
      follow(dependencies_, equalities_);
    } else {
      follow(dependencies_ | std::views::reverse, equalities_ | std::views::reverse);
    }
  }
  return columns;
}

ColumnSet Dependencies::reduced(const std::vector<ColumnId>& columns) const {
  ColumnSet kept;
  for (const ColumnId column : columns) kept.insert(column);
  if (!key_ && dependencies_.empty() && equalities_.empty()) return kept;
  for (const ColumnId column : columns | std::views::take(most_facts)) {
    ColumnSet others = kept - set_of(column);
    if (closure(others).contains(column)) kept = std::move(others);
  }
  return kept;
}

ColumnSet Dependencies::equal_columns(ColumnId column) const {
  for (const ColumnSet& equal : equalities_) {
    if (equal.contains(column)) return equal;
  }
  return set_of(column);
}

void Dependencies::add_key(ColumnSet key) {
  columns_ |= key;
  if (key_ && key_->empty()) return;
  repeat_rows();
  key_ = std::move(key);
}

void Dependencies::add_dependency(ColumnSet from, ColumnSet to) {
  if (from.includes(to)) return;
  if (!dependencies_.empty() && dependencies_.back().from == from) {
    dependencies_.back().to |= to;
  } else if (dependencies_.size() < most_facts) {
    dependencies_.push_back({std::move(from), std::move(to)});
  }
}

void Dependencies::add_equality(ColumnId a, ColumnId b) {
  ColumnSet both = set_of(a);
  both.insert(b);
  add_equality(std::move(both));
}

void Dependencies::add_equality(ColumnSet equal) {
  std::erase_if(equalities_, [&](const ColumnSet& known) {
    const bool overlaps = known.intersects(equal);
    if (overlaps) equal |= known;
    return overlaps;
  });
  if (equalities_.size() < most_facts) equalities_.push_back(std::move(equal));
}

void Dependencies::add_equation(const Expr& a, const Expr& b) {
  if (a.is(Attribute) && b.is(Attribute)) {
    return add_equality(a.as(Attribute)->id, b.as(Attribute)->id);
  }
  for (const auto& [known, other] : {std::tie(a, b), std::tie(b, a)}) {
    const AttributeNode* column = revealed_column(other);
    if (!column) continue;
    if (auto from = deciding_columns(known)) add_dependency(std::move(*from), set_of(column->id));
  }
}

// What reads an outer column is passed over: a join above may pad this plan, but not that column.
void Dependencies::add_definitions(const Exprs& named, const ColumnSet& input) {
  size_t added = 0;
  for (const Expr& column : named) {
    const auto* alias = column.as(Alias);
    if (!alias) continue;
    columns_.insert(alias->id);
    if (++added <= most_facts && alias->child.size() <= largest_expression &&
        input.includes(references(alias->child))) {
      add_equation(to_attribute(column), alias->child);
    }
  }
}

void Dependencies::add_condition(const Expr& condition, const ColumnSet& input) {
  const Exprs parts = conjuncts(condition);
  for (const Expr& part : parts | std::views::take(most_facts)) {
    const bool equates = part.is(EqualTo) || part.is(EqualNullSafe);
    const auto* test = part.as(IsNull);
    if (!equates && !(test && test->child.is(Attribute))) continue;
    if (part.size() > largest_expression || !input.includes(references(part))) continue;
    if (equates) {
      add_equation(part.as(Comparison)->left, part.as(Comparison)->right);
    } else {
      add_dependency({}, references(part));
    }
  }
}

void Dependencies::repeat_rows() {
  if (key_) add_dependency(*std::exchange(key_, std::nullopt), columns_);
}

void Dependencies::pair_with(Dependencies other) {
  auto key = key_ && other.key_ ? std::optional(*key_ | *other.key_) : std::nullopt;
  repeat_rows();
  other.repeat_rows();
  key_ = std::move(key);
  columns_ |= other.columns_;
  for (auto& [from, to] : other.dependencies_) add_dependency(std::move(from), std::move(to));
  for (ColumnSet& equal : other.equalities_) add_equality(std::move(equal));
}

// A padded row could agree with a real one on columns that may be NULL, and differ elsewhere.
void Dependencies::pad_with_nulls(const ColumnSet& never_null) {
  repeat_rows();
  std::erase_if(dependencies_, [&](auto& known) { return !known.from.intersects(never_null); });
}

}  // namespace graft

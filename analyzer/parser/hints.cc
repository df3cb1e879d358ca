#include "graft/analyzer/parser/hints.h"

#include <absl/strings/match.h>

#include <ranges>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/pipes.h"
#include "graft/algebra/plans/repartition.h"
#include "graft/analyzer/parser/grammar.h"

namespace graft::parser {
namespace {

// Commas are optional, as in LEADING(a b c).
Exprs hint_arguments(Tokens& in) {
  Exprs arguments;
  do {
    arguments.push_back(primary(in));
  } while (in.accept(",") || !in.at(")"));
  return arguments;
}

Hint hint(Tokens& in) {
  std::string name = in.name();
  return {std::move(name), in.at("(") ? in.parenthesized(hint_arguments) : Exprs()};
}

bool ends_with(const TableName& name, const NameParts& end) {
  return end.size() <= name.size() &&
         std::equal(end.rbegin(), end.rend(), name.rbegin(),
                    [](const auto& a, const auto& b) { return absl::EqualsIgnoreCase(a, b); });
}

// Where among its arguments a hint names a table, if it does.
std::optional<uint32_t> mention_of(const TableName& table, const Hint& hint) {
  const auto found = std::ranges::find_if(hint.arguments, [&](const Expr& argument) {
    return ends_with(table, argument.as(UnresolvedColumn)->name);
  });
  if (found == hint.arguments.end()) return std::nullopt;
  return found - hint.arguments.begin();
}

// The name by which a FROM clause knows a table or a subquery. Null for what joins or reshapes
// them.
const TableName* name_in_scope(const Plan& plan) {
  if (const auto* alias = plan.as(SubqueryAlias)) return &alias->name;
  const auto* relation = plan.as(UnresolvedRelation);
  return relation ? &relation->name : nullptr;
}

bool gives(const Exprs& columns, const Expr& key) {
  const auto* name = key.as(UnresolvedColumn);
  return name && name->name.size() == 1 && std::ranges::any_of(columns, [&](const Expr& column) {
           const auto* alias = column.as(UnresolvedAlias);
           const auto* plain = column.as(UnresolvedColumn);
           return alias ? absl::EqualsIgnoreCase(alias->name, name->name[0])
                        : column.is(Star) || (plain && ends_with(plain->name, name->name));
         });
}

}  // namespace

Hints::Hints(Tokens& in) : context_(in.context()) {
  in.expect("SELECT");
  position_ = static_cast<uint32_t>(in.position());
  std::string_view gap = absl::StripLeadingAsciiWhitespace(in.gap());
  while (gap.starts_with("/*+")) {
    const size_t end = gap.find("*/");
    const std::string_view text = gap.substr(3, end - 3);
    if (absl::StrContains(text, "/*")) return;
    const Origin origin = in.since(in.position() - 1);
    try {
      Tokens inside(text);
      do {
        hints_.push_back(hint(inside));
      } while (inside.accept(",") || !inside.at(TokenKind::end));
    } catch (const Error& error) {
      throw Error(error.error_class(), fmt::format("In a hint: {}", error.what()), origin);
    }
    for (Hint& one : hints_) {
      for (Expr& argument : one.arguments) argument = argument.at(origin);
    }
    gap = absl::StripLeadingAsciiWhitespace(gap.substr(end + 2));
  }
}

Plan Hints::on_tables(Plan source) const {
  if (hints_.empty()) return source;
  // Of two hints on one table, the first counts.
  const auto hinted = [&](const Plan& table, const TableName& name) {
    JoinHint how = JoinHint::none;
    uint32_t leading = 0;
    for (const Hint& one : hints_ | std::views::reverse) {
      if (one.join_hint() == JoinHint::none && !one.is_leading()) continue;
      const auto place = mention_of(name, one);
      if (place && one.is_leading()) leading = position_ + *place;
      if (place && !one.is_leading()) how = one.join_hint();
    }
    return how == JoinHint::none && leading == 0 ? table : Hinted(how, leading, table);
  };
  absl::flat_hash_map<const Node*, Plan> results;
  const auto is_join = [&](const Tree& node) {
    if (!Plan::holds(node)) return false;
    const TableName* name = name_in_scope(Plan(node));
    if (name) results.emplace(node.node(), hinted(Plan(node), *name));
    return !name;
  };
  walk_up(source, is_join, [&](const Tree& node) {
    results.emplace(node.node(), Plan(node).map_children(
                                     [&](const Plan& child) { return results.at(child.node()); }));
  });
  return results.at(source.node());
}

Plan Hints::on_result(Plan select, const Exprs& columns) const {
  const auto is_given = [&](const Expr& key) { return gives(columns, key); };
  // A column that is not selected can only be had below.
  const auto goes_below = [&](const Hint& one) {
    return one.is_for_partitions() && !std::ranges::all_of(one.keys(), is_given);
  };
  for (const Hint& one : hints_ | std::views::reverse) {
    if (!goes_below(one)) continue;
    select = select.map_children([&](const Plan& rows) { return one.partitioned(rows, context_); });
  }
  for (const Hint& one : hints_ | std::views::reverse) {
    if (one.is_for_partitions() && !goes_below(one)) {
      select = one.partitioned(select, context_);
    } else if (one.join_hint() != JoinHint::none && one.arguments.empty()) {
      select = Hinted(one.join_hint(), 0U, select);
    }
  }
  return select;
}

Plan ordered_under_hints(const Plan& query, const Exprs& order) {
  Plan plan = query;
  JoinHint how = JoinHint::none;
  while (plan.is(Hinted) || plan.is(Repartition) || plan.is(Sort)) {
    if (plan.is(Hinted) && how == JoinHint::none) how = plan.as(Hinted)->hint;
    plan = Plan(plan.children()[0]);
  }
  if (!plan.is(Select) || !plan.as(Select)->order.empty()) return {};
  plan = Ref<SelectKind>(plan).with(Select.order = order);
  return how == JoinHint::none ? plan : Hinted(how, 0U, plan);
}

}  // namespace graft::parser

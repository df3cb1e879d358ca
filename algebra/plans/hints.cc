#include "graft/algebra/plans/hints.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include "graft/algebra/algebra.h"
#include "graft/algebra/expressions/unresolved.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/algebra/plans/dependencies.h"
#include "graft/algebra/plans/repartition.h"

namespace graft {
namespace {

// Spark starts from 200 and merges those that turn out small.
constexpr uint32_t default_partitions = 8;

bool is_count(const Expr& argument) {
  const auto* literal = argument.as(Literal);
  return literal && literal->value.type().is_integral() && !literal->value.is_null() &&
         literal->value.integer() > 0 && literal->value.integer() <= max_partitions;
}

bool is_column(const Expr& argument) { return !argument.is(Literal); }
bool is_name(const Expr& argument) { return argument.is(UnresolvedColumn); }

uint32_t shuffle_partitions(const Context* context) {
  const auto* settings = context ? context->find<const Settings>() : nullptr;
  const auto text = settings ? settings->get("spark.sql.shuffle.partitions") : std::nullopt;
  uint32_t count = 0;
  return text && absl::SimpleAtoi(*text, &count) ? std::clamp(count, 1U, max_partitions)
                                                 : default_partitions;
}

void show_hints(Printer& out, JoinHint hint, uint32_t leading) {
  if (hint != JoinHint::none) out << ' ' << to_string(hint);
  if (leading != 0) out << " leading=" << std::to_string(leading);
}

}  // namespace

GRAFT_BEHAVIOUR(Hinted) {
  facts.max_rows = node->child.facts().max_rows;
  facts.passes = {output_ids(node->child)};
  facts.derive_dependencies = [](const Plan& plan) { return dependencies(plan.as(Hinted)->child); };
}

GRAFT_SHOW(Hinted) {
  show_hints(out << "Hinted", node->hint, node->leading);
  out << ' ' << node->child;
}

GRAFT_BEHAVIOUR(HintExec) {
  facts.distribution = node->child.facts().distribution;
  facts.ordering = node->child.facts().ordering;
}

GRAFT_SHOW(HintExec) {
  show_hints(out << "HintExec", node->hint, node->leading);
  out << (node->hint == JoinHint::merge ? ", by hashing " : " ") << node->child;
}

Hint::Hint(std::string written_name, Exprs written)
    : name(absl::AsciiStrToUpper(std::move(written_name))), arguments(std::move(written)) {
  for (Expr& argument : arguments) {
    const auto* literal = argument.as(Literal);
    if (!literal || !literal->value.type().is(TypeId::string) || literal->value.is_null()) continue;
    argument = UnresolvedColumn(NameParts{std::string(literal->value.bytes())});
  }
  const auto require = [&](bool holds, std::string_view wanted) {
    if (!holds) throw Error("INVALID_HINT", fmt::format("The hint {} takes {}.", name, wanted));
  };
  if (join_hint() != JoinHint::none || is_leading()) {
    require(std::ranges::all_of(arguments, is_name), "names of tables");
  } else if (name == "COALESCE") {
    require(arguments.size() == 1 && is_count(arguments[0]),
            fmt::format("one number from 1 to {}", max_partitions));
  } else if (is_for_partitions()) {
    require(std::ranges::all_of(keys(), is_column),
            fmt::format("a number from 1 to {}, columns, or both", max_partitions));
  }
}

JoinHint Hint::join_hint() const {
  using enum JoinHint;
  if (name == "BROADCAST" || name == "BROADCASTJOIN" || name == "MAPJOIN") return broadcast;
  if (name == "MERGE" || name == "SHUFFLE_MERGE" || name == "MERGEJOIN") return merge;
  if (name == "SHUFFLE_HASH") return shuffle_hash;
  return name == "SHUFFLE_REPLICATE_NL" ? shuffle_replicate_nl : none;
}

bool Hint::is_for_partitions() const {
  return name == "REPARTITION" || name == "COALESCE" || name == "REPARTITION_BY_RANGE" ||
         name == "REBALANCE";
}

Exprs Hint::keys() const {
  const bool has_count = !arguments.empty() && is_count(arguments[0]);
  return {arguments.begin() + (has_count ? 1 : 0), arguments.end()};
}

Plan Hint::partitioned(Plan plan, const Context* context) const {
  if (name == "REBALANCE" && arguments.empty()) return plan;
  Exprs columns = keys();
  const uint32_t count = columns.size() < arguments.size()
                             ? static_cast<uint32_t>(arguments[0].as(Literal)->value.integer())
                             : shuffle_partitions(context);
  if (name != "REPARTITION_BY_RANGE" || columns.empty()) return Repartition(count, columns, plan);
  for (Expr& column : columns) column = SortOrder(column, true, true);
  return Repartition(count, Exprs(), Sort(columns, plan));
}

}  // namespace graft

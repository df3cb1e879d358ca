#include "graft/runtime/interpreter/filter/mask_filter.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/utilities.h"
#include "graft/runtime/interpreter/filter/accepted_values.h"
#include "graft/trees/walk.h"

namespace graft::interpreter {
namespace {

// Of a condition on several columns. It also limits the depth of the tests.
constexpr uint32_t max_nodes = 512;

class CompoundFilter final : public MaskFilter {
 public:
  CompoundFilter(std::vector<std::unique_ptr<MaskFilter>> parts, bool conjunctive)
      : parts_(std::move(parts)), conjunctive_(conjunctive) {}

  void bind(Context& context) override {
    for (const auto& part : parts_) part->bind(context);
  }

  bool suits(const Batch& batch, size_t rows) const override {
    return std::ranges::all_of(parts_, [&](const auto& part) { return part->suits(batch, rows); });
  }

  bool usually_suits() const override {
    return std::ranges::all_of(parts_, &MaskFilter::usually_suits);
  }

  void narrow(const Batch& batch, RowMask& rows) const override {
    if (conjunctive_) {
      for (const auto& part : parts_) {
        if (!rows.empty()) part->narrow(batch, rows);
      }
      return;
    }
    RowMask failing = rows;
    for (const auto& part : parts_) {
      RowMask passing = failing;
      part->narrow(batch, passing);
      failing -= passing;
    }
    rows -= failing;
  }

 private:
  std::vector<std::unique_ptr<MaskFilter>> parts_;
  bool conjunctive_;
};

std::optional<uint32_t> only_column(const Expr& expr) {
  std::optional<uint32_t> only;
  const auto visit = [&](const Tree& node) {
    const auto* input = node.as(InputColumn);
    if (input && only.value_or(input->index) != input->index) return Next::stop;
    if (input) only = input->index;
    return Next::descend;
  };
  return walk(expr, visit, kind_of(InputColumn).bit) ? only : std::nullopt;
}

// NOT moves down to the leaves, since a mask cannot tell false from NULL.
std::unique_ptr<MaskFilter> plan(const Expr& condition, bool wanted) {
  if (const auto column = only_column(condition)) {
    return one_column_filter(wanted ? condition : Not(condition), *column);
  }
  if (condition.size() > max_nodes) return nullptr;
  if (const auto* negation = condition.as(Not)) return plan(negation->child, !wanted);
  if (condition.is(Comparison)) return two_column_filter(condition, wanted);
  if (!condition.is(And) && !condition.is(Or)) return nullptr;

  const bool is_and = condition.is(And);
  const Exprs operands = is_and ? conjuncts(condition) : disjuncts(condition);
  std::vector<std::unique_ptr<MaskFilter>> parts;
  for (const Expr& operand : merge_by_column(operands, is_and)) {
    parts.push_back(plan(operand, wanted));
    if (!parts.back()) return nullptr;
  }
  return std::make_unique<CompoundFilter>(std::move(parts), is_and == wanted);
}

}  // namespace

std::unique_ptr<MaskFilter> plan_mask_filter(const Expr& condition) {
  return deterministic(condition) && !can_fail(condition) ? plan(condition, true) : nullptr;
}

Exprs merge_by_column(const Exprs& operands, bool conjunctive) {
  Exprs merged;
  absl::flat_hash_map<uint32_t, size_t> places;
  for (const Expr& operand : operands) {
    // What has a vector loop for plain numbers is not held back by what has none.
    const auto column = only_column(operand);
    const uint32_t key = column ? 2 * *column + accepted_values(operand).has_value() : 0;
    const size_t place =
        column ? places.try_emplace(key, merged.size()).first->second : merged.size();
    if (place == merged.size()) {
      merged.push_back(operand);
    } else {
      merged[place] = conjunctive ? And(merged[place], operand) : Or(merged[place], operand);
    }
  }
  return merged;
}

}  // namespace graft::interpreter

#pragma once

// The phases of a query, and what their rules find in `context`: the Registry, the Settings, the
// Catalog, the Evaluator and the RunOptions.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/algebra/data/value.h"
#include "graft/algebra/expressions/expr.h"
#include "graft/algebra/plans/plan.h"
#include "graft/algebra/plans/statement.h"
#include "graft/rules/module.h"
#include "graft/trees/context.h"

namespace graft {

namespace phases {
inline constexpr std::string_view analysis = "analysis";          // Plan to resolved Plan
inline constexpr std::string_view optimization = "optimization";  // Plan to Plan
inline constexpr std::string_view planning = "planning";          // Plan to Physical
inline constexpr std::string_view execution = "execution";        // on demand: Physical to Operator
inline constexpr std::string_view codegen = "codegen";            // on demand: Expr to code
}  // namespace phases

// The analyzer module provides one as "sql". Origins are offsets into `text`.
class Parser : public Extension {
 public:
  static constexpr auto category = "parser";

  // One statement, with or without its `;`. Absent if the text has only space, comments and `;`.
  virtual Statement statement(std::string_view text, Context& context) const = 0;
  virtual Expr expression(std::string_view text, Context& context) const = 0;
  virtual DataType type(std::string_view text, Context& context) const = 0;
  // The length of the first statement up to and with its `;`, once that has arrived.
  virtual std::optional<size_t> statement_length(std::string_view text) const = 0;
};

class Evaluator {
 public:
  virtual ~Evaluator() = default;
  // The value of an expression that reads no column. Throws what running it would.
  virtual Value evaluate(const Expr& expr, Context& context) const = 0;
  // The rows of a batch for which a condition over InputColumns is true. Without it, the planner
  // does not use samples.
  virtual std::optional<std::vector<uint32_t>> select(const Expr& /*condition*/,
                                                      const Batch& /*batch*/,
                                                      Context& /*context*/) const {
    return std::nullopt;
  }
};

// Parses a query and analyzes it, for a rule that would rather write SQL than nodes.
Plan analyze_sql(std::string_view query, Context& context);

}  // namespace graft

#pragma once

#include "graft/algebra/interfaces/phases.h"
#include "graft/rules/rule.h"

namespace graft::analyzer {

Rule CheckUserTypes();
Rule CompareByKeys();

// The functions that CompareByKeys calls.
inline constexpr const char* key_function = "type_key";
inline constexpr const char* not_null_function = "[not_null]";
void define_key_functions(Module& module);

// For the constants that resolution computes before CompareByKeys has seen them.
class KeyedEvaluator final : public Evaluator {
 public:
  explicit KeyedEvaluator(const Evaluator* by_storage) : by_storage_(by_storage) {}
  Value evaluate(const Expr& expr, Context& context) const override;

 private:
  const Evaluator* by_storage_;
};

}  // namespace graft::analyzer

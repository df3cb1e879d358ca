#include "graft/codegen/lowering/rules.h"

#include <ranges>

#include "graft/algebra/algebra.h"
#include "graft/runtime/interpreter/builtin_kernels.h"

namespace graft::codegen {
namespace {

using code::If;
using code::Is;

constexpr uint32_t max_cheap_nodes = 8;
constexpr size_t max_compared_candidates = 8;

bool is_cheap(const Expr& expr) {
  return !can_fail(expr) && expr.size() <= max_cheap_nodes && !contains(expr, Call) &&
         !contains(expr, Like) && !contains(expr, StringTest) && !contains(expr, Conversion);
}

// A long string is a pointer, which must stay out of the code.
bool fits_in_code(const Value& value) {
  return value.is_null() || value.type().storage() != Storage::string ||
         value.bytes().size() <= StringRef::max_inline;
}

// `decisive` if an operand is, else NULL if one is, else the opposite.
Code connect(const Exprs& operands, bool decisive, Context& context) {
  Flag decided = code::Fixed(false);
  Flag unknown = code::Fixed(false);
  for (const Expr& operand : operands) {
    const Code value = lower_unless(decided, operand, context);
    decided = decided | Is(value, decisive);
    unknown = unknown | code::IsNull(value);
  }
  return code::Boolean(decisive ? decided : ~decided, ~decided & unknown);
}

}  // namespace

Code lower_unless(const Flag& skipped, const Expr& operand, Context& context) {
  Code value = lower(operand, context);
  if (skipped.is(code::Fixed) || is_cheap(operand)) return value;
  return If(skipped, code::null(type_of(operand)), value);
}

// LowerLiterals: a literal is a constant in the code, unless it is a long string.
GRAFT_RULE_TO(LowerLiterals, Code, .mandatory = true) {
  GRAFT_CASE((value), Literal(value), when(fits_in_code(value))) { return code::Constant(value); };
}

// LowerNullTests: IS NULL, IS NOT NULL and `<=>` read the operands' NULL flags.
GRAFT_RULE_TO(LowerNullTests, Code) {
  GRAFT_CASE((x), IsNull(x)) { return code::boolean(code::IsNull(lower(x, context))); };
  GRAFT_CASE((x), IsNotNull(x)) { return code::boolean(~code::IsNull(lower(x, context))); };
  GRAFT_CASE((a, b), EqualNullSafe(a, b)) {
    const Flag both_null = code::IsNull(lower(a, context)) & code::IsNull(lower(b, context));
    return code::boolean(both_null | Is(lower(EqualTo(a, b), context), true));
  };
}

// LowerConnectives: AND and OR skip a costly operand once an earlier one has decided.
GRAFT_RULE_TO(LowerConnectives, Code) {
  GRAFT_CASE((all), all = And(_, _)) { return connect(conjuncts(all), false, context); };
  GRAFT_CASE((some), some = Or(_, _)) { return connect(disjuncts(some), true, context); };
}

// LowerIn: a long list of literals is a hash set, and any other is compared one by one.
GRAFT_RULE_TO(LowerIn, Code) {
  GRAFT_CASE((x, candidates), In(x, candidates),
             when(candidates.size() > max_compared_candidates)) {
    auto set = interpreter::membership_kernel(type_of(x), candidates);
    if (!set) return {};
    return context.get<CodeBuilder>().apply(std::move(set), {lower(x, context)}, TypeId::boolean);
  };
  GRAFT_CASE((x, candidates), In(x, candidates)) {
    Exprs tests;
    for (const Expr& candidate : candidates) tests.push_back(EqualTo(x, candidate));
    return connect(tests, true, context);
  };
}

// LowerChoices: CASE and COALESCE branch, so that only the chosen value is computed.
GRAFT_RULE_TO(LowerChoices, Code) {
  GRAFT_CASE((branches, otherwise), CaseWhen(branches, otherwise)) {
    Code result = lower(otherwise, context);
    for (const Expr& branch : branches | std::views::reverse) {
      const auto& [condition, value] = *branch.as(When);
      result = If(Is(lower(condition, context), true), lower(value, context), result);
    }
    return result;
  };
  GRAFT_CASE((values), Coalesce(values)) {
    Code result;
    for (const Expr& value : values | std::views::reverse) {
      const Code first = lower(value, context);
      result = result ? Code(If(code::IsNull(first), result, first)) : first;
    }
    return result;
  };
  GRAFT_CASE((condition), PassOnError(condition)) {
    return code::Try(lower(condition, context), code::Constant(true));
  };
}

// LowerFunctions: any node that a kernel computes, operators and casts among them.
// As in the interpreter, `a + 1 / b` does not divide where `a` is NULL.
GRAFT_RULE_TO(LowerFunctions, Code) {
  GRAFT_CASE((expr), expr = any<Expr>(), when(expr.is(Call) || !expr.facts().function.empty())) {
    auto kernel = bind_kernel(expr, context);
    if (!kernel->row_call()) return {};
    Codes arguments;
    Flag any_null = code::Fixed(false);
    for (const Expr& operand : expr.children()) {
      const bool guarded = expr.facts().strict && can_fail(operand);
      arguments.push_back(guarded ? lower_unless(any_null, operand, context)
                                  : lower(operand, context));
      any_null = any_null | code::IsNull(arguments.back());
    }
    return context.get<CodeBuilder>().apply(std::move(kernel), std::move(arguments), type_of(expr));
  };
}

}  // namespace graft::codegen

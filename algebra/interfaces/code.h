#pragma once

// How an expression becomes machine code. A rule in the codegen phase says what a node computes for
// one row, in a small language of Codes and Flags:
//
//   GRAFT_RULE_TO(LowerZeroIfNull, Code) {
//     GRAFT_CASE((x), ZeroIfNull(x)) {
//       const Code value = lower(x, context);
//       return code::If(code::IsNull(value), code::Constant(0), value);
//     };
//   }
//   module.rule(LowerZeroIfNull(), before("LowerFunctions"));
//
// Rules see only nodes whose values and operands are scalars. A node that names a function needs no
// rule, and one that no rule lowers is computed by the interpreter ahead of the loop. Equal code is
// computed once.

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "graft/algebra/data/value.h"
#include "graft/algebra/expressions/expr.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/trees/context.h"

namespace graft {

// A scalar SQL value, which may be NULL.
GRAFT_TREE(Code);
using Codes = std::vector<Code>;
// True or false, and never NULL.
GRAFT_TREE(Flag);

namespace code {

GRAFT_NODE(Constant, Code, (Value, value));
// Evaluates only the side that it gives. Both have one type.
GRAFT_NODE(If, Code, (Flag, condition), (Code, then), (Code, otherwise));
// `fallback` for a row on which `attempt` fails.
GRAFT_NODE(Try, Code, (Code, attempt), (Code, fallback));
GRAFT_NODE(Boolean, Code, (Flag, value), (Flag, null));

GRAFT_NODE(Fixed, Flag, (bool, value));
GRAFT_NODE(IsNull, Flag, (Code, value));
// Whether a boolean is `wanted`, and so not NULL.
GRAFT_NODE(Is, Flag, (Code, value), (bool, wanted));
// These evaluate both sides.
GRAFT_NODE(Both, Flag, (Flag, left), (Flag, right));
GRAFT_NODE(Either, Flag, (Flag, left), (Flag, right));
GRAFT_NODE(Opposite, Flag, (Flag, flag));

inline Code null(DataType type) { return Constant(Value::null(type)); }
inline Code boolean(Flag value) { return Boolean(std::move(value), Fixed(false)); }

}  // namespace code

inline Flag operator&(Flag left, Flag right) {
  return code::Both(std::move(left), std::move(right));
}
inline Flag operator|(Flag left, Flag right) {
  return code::Either(std::move(left), std::move(right));
}
inline Flag operator~(Flag flag) { return code::Opposite(std::move(flag)); }

// In the context of the codegen phase.
class CodeBuilder {
 public:
  // The code for an operand, or for any other resolved scalar expression over the same columns.
  virtual Code lower(const Expr& expr) = 0;
  // A call of a kernel that has a RowCall. It evaluates all the arguments, and is NULL if one is.
  virtual Code apply(std::shared_ptr<const Kernel> kernel, Codes arguments, DataType result) = 0;

 protected:
  ~CodeBuilder() = default;
};

inline Code lower(const Expr& expr, Context& context) {
  return context.get<CodeBuilder>().lower(expr);
}

}  // namespace graft

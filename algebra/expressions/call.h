#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "graft/algebra/expressions/expr.h"
#include "graft/trees/context.h"

namespace graft {

class Function;

// A registered function. It compares by name, so a pattern can say `Call("lower", list(x))`.
struct FunctionRef {
  FunctionRef() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  FunctionRef(const char* name) : name(name) {}
  FunctionRef(std::string name, std::shared_ptr<const Function> definition)
      : name(std::move(name)), definition(std::move(definition)) {}

  std::string name;  // in lower case
  std::shared_ptr<const Function> definition;

  bool operator==(const FunctionRef& other) const { return name == other.name; }
  template <class State>
  friend State AbslHashValue(State state, const FunctionRef& function) {
    return State::combine(std::move(state), function.name);
  }
};
inline const std::string& to_string(const FunctionRef& function) { return function.name; }
void read_field(FieldReader& in, FunctionRef& function);

// The long tail of scalar functions. The arguments have the types of the function's signature.
GRAFT_NODE(Call, Expr, (FunctionRef, function), (Exprs, arguments));
GRAFT_BEHAVIOUR(Call);
GRAFT_SHOW(Call);

// `count(*)` is `count(1)`.
GRAFT_NODE(AggregateCall, Expr, (FunctionRef, function), (Exprs, arguments), (bool, distinct),
           (Maybe<Expr>, filter));
GRAFT_BEHAVIOUR(AggregateCall);
GRAFT_SHOW(AggregateCall);

// A Call or an AggregateCall of the function in the context's Registry, with the arguments, which
// are resolved, cast to its signature. Throws if there is no such function or they do not suit it.
Expr call(std::string_view name, Exprs arguments, Context& context);

}  // namespace graft

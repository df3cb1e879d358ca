#include "graft/session/frame/functions.h"

#include <absl/strings/ascii.h>

#include <atomic>

#include "graft/algebra/expressions/lambda.h"
#include "graft/session/frame/deferred.h"

namespace graft::fn {

using frames::without_name;

Col Named::call(const Cols& arguments) const {
  std::string function = absl::AsciiStrToLower(name);
  Exprs values = frames::spread(arguments);
  if (function == "count" && values == Exprs{col("*").expr()}) values = {Literal(1)};
  // Only a struct has a use for names.
  if (function != "struct") std::ranges::transform(values, values.begin(), without_name);
  return Col(unresolved_call(std::move(function), std::move(values)));
}

// A name of its own, so that it hides no column and no parameter of a lambda around it.
Col Named::new_parameter() {
  static std::atomic<uint64_t> count = 0;
  return col(fmt::format("x#{}", ++count));
}

Col Named::lambda(const Cols& parameters, const Col& body) {
  std::vector<std::string> names;
  for (const Col& one : parameters) names.push_back(one.expr().as(UnresolvedColumn)->name[0]);
  return Col(UnresolvedLambda(std::move(names), without_name(body.expr())));
}

Col count_distinct(const Cols& values) {
  Exprs arguments = frames::spread(values);
  std::ranges::transform(arguments, arguments.begin(), without_name);
  return Col(unresolved_call("count", std::move(arguments))).distinct();
}

Col when(const Col& condition, const Col& result) {
  return Col(UnresolvedCase(Expr(), Exprs(), Exprs(), Expr())).when(condition, result);
}

}  // namespace graft::fn

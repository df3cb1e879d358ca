// The brief forms are the names that Spark gives result columns. The exact forms mark with a quote
// what is still to be looked up.

#include "graft/algebra/expressions/unresolved.h"

#include <absl/strings/str_join.h>

#include "graft/algebra/expressions/call.h"
#include "graft/algebra/expressions/operators.h"

namespace graft {
namespace {

bool takes_schema_or_options(std::string_view name) {
  return name.ends_with("_json") || name.ends_with("_csv");
}

}  // namespace

Expr unresolved_call(std::string name, Exprs arguments) {
  return UnresolvedFunction(std::move(name), std::move(arguments), false, Expr());
}

GRAFT_SHOW(UnresolvedColumn) { out << (out.brief() ? "" : "'") << absl::StrJoin(node->name, "."); }
GRAFT_SHOW(UnresolvedAlias) { out << node->child << " AS " << node->name; }
GRAFT_SHOW(UnresolvedField) { out << node->child << '.' << node->name; }

GRAFT_SHOW(Star) {
  for (const std::string& part : node->qualifier) out << part << '.';
  out << '*';
  if (!node->except.empty()) out << " EXCEPT (" << node->except << ')';
}

GRAFT_SHOW(UnresolvedFunction) {
  const FunctionRef function(node->name, nullptr);
  if (!out.brief()) out << '\'';
  if (node->distinct || node->filter) {
    out << AggregateCall(function, node->arguments, node->distinct, node->filter);
  } else if (out.brief() && node->name == "if") {
    out << "(IF(" << node->arguments << "))";
  } else if (out.brief() && takes_schema_or_options(node->name) && !node->arguments.empty()) {
    out << node->name << '(' << node->arguments[0] << ')';
  } else if (out.brief() && node->name == "positive") {
    out << "(+ " << node->arguments << ')';
  } else {
    out << Call(function, node->arguments);
  }
}

GRAFT_SHOW(UnresolvedCase) {
  out << "CASE ";
  for (size_t i = 0; i < node->tests.size(); ++i) {
    const Expr& test = node->tests[i];
    out << When(node->operand ? EqualTo(node->operand, test) : test, node->results[i]) << ' ';
  }
  if (node->otherwise) out << "ELSE " << node->otherwise << ' ';
  out << "END";
}

}  // namespace graft

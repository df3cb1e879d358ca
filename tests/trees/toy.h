#pragma once

// A small language with every sort of field, for the tests of trees/ and rules/.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graft/rules/module.h"

namespace toy {

using namespace graft;  // NOLINT(google-build-using-namespace)

struct ExprFacts;
GRAFT_TREE(Expr, ExprFacts);
GRAFT_TREE(Plan);
GRAFT_TREE(Operator);

struct ExprFacts : Facts {
  ExprFacts(const Expr& expr, Behaviour<ExprFacts> behaviour);
  bool deterministic = true;
  std::string type = "int";
};
inline bool deterministic(const Expr& expr) { return expr.facts().deterministic; }

GRAFT_NODE(Literal, Expr, (int64_t, value));
GRAFT_NODE(Real, Expr, (double, value));
GRAFT_NODE(Column, Expr, (std::string, name));
GRAFT_NODE(Rand, Expr);
GRAFT_BEHAVIOUR(Rand);
GRAFT_NODE(Not, Expr, (Expr, child));
GRAFT_NODE(Add, Expr, (Expr, left), (Expr, right));
GRAFT_NODE(Sub, Expr, (Expr, left), (Expr, right));
GRAFT_NODE(In, Expr, (Expr, value), (std::vector<Expr>, items));
GRAFT_NODE(Exists, Expr, (Plan, plan));

GRAFT_FAMILY(Comparison, Expr, (Expr, left), (Expr, right));
GRAFT_BEHAVIOUR(Comparison);
GRAFT_SHOW(Comparison);
GRAFT_MEMBER(Less, Comparison);
GRAFT_MEMBER(Equal, Comparison);
GRAFT_BEHAVIOUR(Equal);

GRAFT_ENUM(JoinType, inner, left, full);
struct Table {
  std::string name;
  std::vector<std::string> columns;
};
void write_field(FieldWriter& out, const Table& table);

GRAFT_NODE(Named, Plan, (std::string, name));
GRAFT_NODE(Scan, Plan, (std::shared_ptr<const Table>, table), (std::optional<double>, sample));
GRAFT_NODE(Filter, Plan, (Expr, condition), (Plan, child));
GRAFT_NODE(Join, Plan, (Plan, left), (Plan, right), (JoinType, type), (Maybe<Expr>, condition));
GRAFT_NODE(Union, Plan, (std::vector<Plan>, inputs));
GRAFT_SHOW(Union);

GRAFT_NODE(Execute, Operator, (std::string, algorithm), (Plan, plan));

// `leaf` under `depth` Nots.
Expr chain(Expr leaf, int depth);
// `leaf` added to itself `depth` times over: 2^depth paths through depth + 1 nodes.
Expr doubled(Expr leaf, int depth);

Rule FoldAdd();
// Turns Column(from) into Column(to).
Rule renaming(std::string name, const std::string& from, const std::string& to,
              RuleOptions options = {});

}  // namespace toy

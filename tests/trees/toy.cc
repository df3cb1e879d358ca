#include "graft/tests/trees/toy.h"

namespace toy {

ExprFacts::ExprFacts(const Expr& expr, Behaviour<ExprFacts> behaviour) {
  for (const Expr& child : expr.children()) deterministic &= child.facts().deterministic;
  behaviour(*this);
}

GRAFT_BEHAVIOUR(Rand) { facts.deterministic = false; }
GRAFT_BEHAVIOUR(Comparison) { facts.type = "bool"; }
GRAFT_BEHAVIOUR(Equal) { facts.type += ", symmetric"; }

GRAFT_SHOW(Comparison) {
  out << node->left << ' ' << (out.brief() ? "?" : node.kind().name) << ' ' << node->right;
}
GRAFT_SHOW(Union) { out << "Union of " << node->inputs.size() << ' ' << node->inputs; }

void write_field(FieldWriter& out, const Table& table) {
  out.begin_record();
  out.key("name");
  out.text(table.name);
  out.key("columns");
  write_value(out, table.columns);
  out.end_record();
}

Expr chain(Expr leaf, int depth) {
  for (int i = 0; i < depth; ++i) leaf = Not(std::move(leaf));
  return leaf;
}

Expr doubled(Expr leaf, int depth) {
  for (int i = 0; i < depth; ++i) leaf = Add(leaf, leaf);
  return leaf;
}

GRAFT_RULE(FoldAdd) {
  GRAFT_CASE((a, b), Add(Literal(a), Literal(b))) { return Literal(a + b); };
  GRAFT_CASE((x), commutes(Add(x, Literal(0)))) { return x; };
}

Rule renaming(std::string name, const std::string& from, const std::string& to,
              RuleOptions options) {
  Cases<Tree, true> cases;
  cases.add<0>({__FILE__, __LINE__, ""}, pattern::from(Column(from)), [](Context&) { return true; })
          ->*[to](Context&) { return Column(to); };
  return {std::move(name), std::move(cases), options};
}

}  // namespace toy

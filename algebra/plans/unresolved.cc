#include "graft/algebra/plans/unresolved.h"

#include <absl/strings/str_join.h>

namespace graft {
namespace {

void show_names(Printer& out, const char* label, const ColumnNames& names) {
  if (!names.empty()) out << label << '(' << absl::StrJoin(names, ", ") << ')';
}

void show_clause(Printer& out, const char* label, const Expr& expr) {
  if (expr) out << label << expr;
}

void show_clause(Printer& out, const char* label, const Exprs& exprs) {
  if (!exprs.empty()) out << label << '[' << exprs << ']';
}

}  // namespace

GRAFT_BEHAVIOUR(UnresolvedRelation) { facts.resolved = false; }
GRAFT_BEHAVIOUR(UnresolvedTableFunction) { facts.resolved = false; }
GRAFT_BEHAVIOUR(UnresolvedValues) { facts.resolved = false; }
GRAFT_BEHAVIOUR(SubqueryAlias) { facts.resolved = false; }
GRAFT_BEHAVIOUR(Select) { facts.resolved = false; }
GRAFT_BEHAVIOUR(UnresolvedJoin) { facts.resolved = false; }
GRAFT_BEHAVIOUR(Lateral) { facts.resolved = false; }
GRAFT_BEHAVIOUR(SetOperation) { facts.resolved = false; }
GRAFT_BEHAVIOUR(UnresolvedLimit) { facts.resolved = false; }
GRAFT_BEHAVIOUR(With) { facts.resolved = false; }

GRAFT_SHOW(UnresolvedRelation) { out << "UnresolvedRelation " << absl::StrJoin(node->name, "."); }

GRAFT_SHOW(UnresolvedTableFunction) {
  out << "UnresolvedTableFunction " << node->name << '(' << node->arguments << ')';
}

GRAFT_SHOW(UnresolvedValues) { show_clause(out, "UnresolvedValues ", node->rows); }

GRAFT_SHOW(SubqueryAlias) {
  show_names(out << "SubqueryAlias " << absl::StrJoin(node->name, "."), "", node->columns);
  out << ' ' << node->child;
}

GRAFT_SHOW(Select) {
  show_clause(out, node->distinct ? "Select distinct " : "Select ", node->columns);
  show_clause(out, ", group=", node->grouping);
  show_clause(out, ", having=", node->having);
  show_clause(out, ", order=", node->order);
  out << ' ' << node->child;
}

GRAFT_SHOW(UnresolvedJoin) {
  out << "UnresolvedJoin " << (node->natural ? "natural " : "") << to_string(node->type);
  show_clause(out, ", ", node->condition);
  show_names(out, ", using", node->using_columns);
  out << ' ' << node->left << ' ' << node->right;
}

GRAFT_SHOW(UnresolvedLimit) {
  show_clause(out << "UnresolvedLimit", " ", node->count);
  show_clause(out, " offset=", node->offset);
  out << ' ' << node->child;
}

GRAFT_SHOW(With) {
  out << (node->recursive ? "With recursive" : "With");
  for (const Plan& definition : node->definitions) out << ' ' << definition;
  out << ' ' << node->body;
}

}  // namespace graft

// How expressions print. The brief form is the name that Spark gives a result column.

#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "graft/algebra/data/text.h"
#include "graft/algebra/expressions/attribute.h"
#include "graft/algebra/expressions/call.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/expressions/subquery.h"
#include "graft/algebra/expressions/symbols.h"

namespace graft {
namespace {

std::string_view label_of(const Expr& node) {
  const std::string_view symbol = symbol_of(node);
  return symbol.empty() ? node.kind().name : symbol;
}

void show_infix(const Expr& left, std::string_view symbol, const Expr& right, Printer& out) {
  out << '(' << left << absl::StrCat(" ", symbol, " ") << right << ')';
}

void show_name(const std::string& name, ColumnId id, Printer& out) {
  out << (out.brief() ? name : absl::StrCat(name, "#", id));
}

std::string field_name(DataType record, size_t index) {
  const bool known = record.is(TypeId::structure) && index < record.fields().size();
  return known ? record.fields()[index].name : '_' + std::to_string(index);
}

// The functions of two arguments that SQL has a syntax for.
bool show_as_syntax(std::string_view name, const Expr& first, const Expr& second, Printer& out) {
  static constexpr std::array<std::string_view, 14> infix = {"+", "-", "*", "/", "div", "%", "&",
                                                             "|", "^", "=", "<", "<=",  ">", ">="};
  const auto* literal = second.as(Literal);
  if (std::ranges::find(infix, name) != infix.end()) {
    show_infix(first, name, second, out);
  } else if (name == "[]") {
    out << first << '[' << second << ']';
  } else if (name == "[].field" && literal && type_of(first).is(TypeId::array)) {
    out << first << '.' << field_name(type_of(first).element(), literal->value.integer());
  } else if (name == "extract") {
    out << "extract(" << first << " FROM " << second << ')';
  } else {
    return false;
  }
  return true;
}

// How many arguments were written in the parentheses. The parser adds three for each key of WITHIN
// GROUP: the key, whether it ascends, and whether NULLs come first.
size_t written_arguments(std::string_view name, size_t count) {
  if (name == "listagg" || name == "string_agg") return count % 3 == 2 ? 2 : count;
  const bool has_one_key = (name == "mode" && count == 3) ||
                           ((name == "percentile_cont" || name == "percentile_disc") && count == 4);
  return has_one_key ? count - 3 : count;
}

void show_call(const std::string& name, bool distinct, const Exprs& arguments, Printer& out) {
  const size_t written = written_arguments(name, arguments.size());
  out << name << (distinct ? "(DISTINCT " : "(");
  for (size_t i = 0; i < written; ++i) out << (i == 0 ? "" : ", ") << arguments[i];
  for (size_t i = written; i < arguments.size(); i += 3) {
    const bool ascending = arguments[i + 1] == Literal(true);
    out << (i == written ? ") WITHIN GROUP (ORDER BY " : ", ");
    if (written == 2) {
      out << SortOrder(arguments[i], ascending, arguments[i + 2] == Literal(true));
    } else {
      out << arguments[i] << (ascending ? "" : " DESC");
    }
  }
  out << ')';
}

void show_subquery(std::string_view name, const Plan& plan, Printer& out) {
  out << name << '(';
  if (!out.brief()) out << plan;
  out << ')';
}

bool is_null_literal(const Expr& expr) {
  // The analyzer may have cast it to the type of its neighbours.
  const auto* cast = expr.as(Cast);
  const auto* literal = (cast ? cast->child : expr).as(Literal);
  return literal && literal->value.is_null();
}

}  // namespace

GRAFT_SHOW(Attribute) { show_name(node->name, node->id, out); }
GRAFT_SHOW(Alias) { show_name(node->name, node->id, out << node->child << " AS "); }
GRAFT_SHOW(InputColumn) { out << "input[" << std::to_string(node->index) << ']'; }

GRAFT_SHOW(Literal) {
  const Value& value = node->value;
  if (out.brief() && value.is_null()) {
    out << "NULL";
  } else if (out.brief() && (value.type().is_numeric() || value.type().is(TypeId::string))) {
    out << cast_text(value, absl::UTCTimeZone());
  } else {
    out << to_string(value);
  }
}

GRAFT_SHOW(Arithmetic) { show_infix(node->left, label_of(node), node->right, out); }
GRAFT_SHOW(Comparison) { show_infix(node->left, label_of(node), node->right, out); }
GRAFT_SHOW(Connective) { show_infix(node->left, label_of(node), node->right, out); }
GRAFT_SHOW(Negate) { out << "(- " << node->child << ')'; }
GRAFT_SHOW(Not) { out << "(NOT " << node->child << ')'; }
GRAFT_SHOW(NullTest) { out << '(' << node->child << ' ' << label_of(node) << ')'; }
GRAFT_SHOW(In) { out << '(' << node->value << " IN (" << node->candidates << "))"; }
GRAFT_SHOW(StringTest) { out << label_of(node) << '(' << node->text << ", " << node->part << ')'; }

GRAFT_SHOW(Like) {
  out << node->text << " LIKE " << node->pattern;
  if (!out.brief() && node->escape != Literal("\\")) out << " ESCAPE " << node->escape;
}

GRAFT_SHOW(Conversion) {
  out << label_of(node) << '(' << node->child << " AS " << to_sql(node->type) << ')';
}

GRAFT_SHOW(When) { out << "WHEN " << node->condition << " THEN " << node->result; }

GRAFT_SHOW(CaseWhen) {
  out << "CASE ";
  for (const Expr& branch : node->branches) out << branch << ' ';
  if (!out.brief() || !is_null_literal(node->otherwise)) out << "ELSE " << node->otherwise << ' ';
  out << "END";
}

GRAFT_SHOW(Coalesce) { out << "coalesce(" << node->values << ')'; }
GRAFT_SHOW(GetField) { out << node->child << '.' << field_name(type_of(node->child), node->index); }
GRAFT_SHOW(Tuple) { out << '(' << node->values << ')'; }

GRAFT_SHOW(SortOrder) {
  out << node->child << (node->ascending ? " ASC" : " DESC")
      << (node->nulls_first ? " NULLS FIRST" : " NULLS LAST");
}

GRAFT_SHOW(Call) {
  const std::string& name = node->function.name;
  const Exprs& arguments = node->arguments;
  if (arguments.size() == 2 && show_as_syntax(name, arguments[0], arguments[1], out)) return;
  if (name == "~") {
    out << name << arguments;
  } else {
    show_call(name, false, arguments, out);
  }
}

GRAFT_SHOW(AggregateCall) {
  show_call(node->function.name, node->distinct, node->arguments, out);
  if (node->filter) out << " FILTER (WHERE " << node->filter << ')';
}

GRAFT_SHOW(ScalarSubquery) { show_subquery("scalarsubquery", node->plan, out); }
GRAFT_SHOW(Exists) { show_subquery("exists", node->plan, out); }

GRAFT_SHOW(InSubquery) {
  const bool several = node->values.size() > 1;
  out << (several ? "((" : "(") << node->values << (several ? ") IN (" : " IN (");
  show_subquery("listquery", node->plan, out);
  out << "))";
}

}  // namespace graft

// TABLESAMPLE, PIVOT, UNPIVOT and LATERAL VIEW.

#include "graft/analyzer/parser/table_operators.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>

#include "graft/algebra/plans/sample.h"
#include "graft/algebra/plans/table_operators.h"

namespace graft::parser {
namespace {

bool at_sample(const Tokens& in) { return in.at("TABLESAMPLE") && in.at("(", 1); }
bool at_pivot(const Tokens& in) { return in.at("PIVOT") && in.at("(", 1); }
bool at_unpivot(const Tokens& in) {
  return in.at("UNPIVOT") && in.at_any({"(", "INCLUDE", "EXCLUDE"}, 1);
}

double sample_fraction(Tokens& in) {
  const size_t start = in.position();
  double fraction = 0;
  if (in.accept("BUCKET")) {
    fraction = static_cast<double>(whole_number(in));
    in.expect("OUT");
    in.expect("OF");
    fraction /= static_cast<double>(whole_number(in));
    if (in.at("ON")) in.unsupported("TABLESAMPLE with BUCKET ... ON");
  } else {
    const bool negative = in.accept("-");
    if (!in.at(TokenKind::number) || !absl::SimpleAtod(in.peek().text, &fraction)) {
      in.fail("a number of PERCENT or ROWS, or BUCKET");
    }
    in.take();
    in.expect("PERCENT");
    fraction /= negative ? -100 : 100;
  }
  if (fraction >= 0 && fraction <= 1) return fraction;
  throw Error("INVALID_SAMPLE_FRACTION", "A sample holds from 0 to 100 percent of the rows.",
              in.since(start));
}

Expr column(Tokens& in) {
  const size_t start = in.position();
  return in.finish(start, UnresolvedColumn(in.dotted_name()));
}

Exprs columns(Tokens& in) {
  return in.at("(") ? in.parenthesized([](Tokens& in) { return in.list(column); })
                    : Exprs{column(in)};
}

Expr pivot_aggregate(Tokens& in) {
  const size_t start = in.position();
  Expr value = expression(in);
  if (!in.accept("AS") && (!in.at_name() || (in.at("FOR") && !in.at("FOR", 1)))) return value;
  return in.finish(start, UnresolvedAlias(std::move(value), in.name()));
}

Plan pivot(Tokens& in, Plan input) {
  Exprs aggregates = in.list(pivot_aggregate);
  in.expect("FOR");
  const Exprs keys = columns(in);
  in.expect("IN");
  Exprs values = in.parenthesized([](Tokens& in) { return in.list(named_expression); });
  in.expect(")");
  return Pivot(std::move(aggregates), keys.size() == 1 ? keys[0] : unresolved_call("struct", keys),
               std::move(values), std::move(input));
}

// Without an alias, its label is the names of its columns.
Expr unpivot_group(Tokens& in) {
  const size_t start = in.position();
  const Exprs group = columns(in);
  const auto own_name = [](std::string* out, const Expr& one) {
    out->append(one.as(UnresolvedColumn)->name.back());
  };
  std::string label =
      in.accept("AS") || in.at_name() ? in.name() : absl::StrJoin(group, "_", own_name);
  return in.finish(start, UnresolvedAlias(Tuple(group), std::move(label)));
}

Plan unpivot(Tokens& in, Plan input) {
  const bool keeps_nulls = !in.accept("EXCLUDE", "NULLS") && in.accept("INCLUDE", "NULLS");
  in.expect("(");
  ColumnNames values = in.at("(") ? in.name_list() : ColumnNames{in.name()};
  in.expect("FOR");
  std::string label = in.name();
  in.expect("IN");
  Exprs groups = in.parenthesized([](Tokens& in) { return in.list(unpivot_group); });
  in.expect(")");
  return Unpivot(std::move(values), std::move(label), std::move(groups), keeps_nulls,
                 std::move(input));
}

Plan lateral_view(Tokens& in, Plan input) {
  const bool outer = !in.at("(", 1) && in.accept("OUTER");
  const size_t start = in.position();
  const Expr generator = in.finish(start, function_call(in));
  if (!generator.is(UnresolvedFunction)) {
    in.move_to(start);
    in.fail("a generator");
  }
  // As in Spark, `explode(a) AS v` is a table called `AS` with the column `v`.
  TableName table{in.name()};
  ColumnNames names;
  if (in.accept("AS") || (in.at_name() && !at_clause(in) && !at_table_operator(in))) {
    names = in.list([](Tokens& in) { return in.name(); });
  }
  return LateralView(generator, outer, std::move(table), std::move(names), std::move(input));
}

}  // namespace

int64_t whole_number(Tokens& in) {
  int64_t number = 0;
  if (!in.at(TokenKind::number) || !absl::SimpleAtoi(in.peek().text, &number)) {
    in.fail("a whole number");
  }
  in.take();
  return number;
}

bool at_table_operator(const Tokens& in) { return at_sample(in) || at_pivot(in) || at_unpivot(in); }

Plan with_sample(Tokens& in, Plan input) {
  const size_t start = in.position();
  if (!at_sample(in)) return input;
  in.take();
  const bool counts_rows = in.at("ROWS", in.closing(0) - 1);
  in.take();
  const Expr rows = counts_rows ? expression(in) : Expr();
  const double fraction = counts_rows ? 0 : sample_fraction(in);
  if (counts_rows) in.expect("ROWS");
  in.expect(")");
  std::optional<int64_t> seed;
  if (in.accept("REPEATABLE", "(")) {
    seed = whole_number(in);
    in.expect(")");
  }
  return in.finish(start, rows ? Plan(UnresolvedLimit(rows, Expr(), std::move(input)))
                               : Plan(TableSample(fraction, seed, std::move(input))));
}

Plan with_pivot(Tokens& in, Plan input) {
  const size_t start = in.position();
  if (in.accept("PIVOT", "(")) return in.finish(start, pivot(in, std::move(input)));
  if (!at_unpivot(in)) return input;
  in.take();
  return in.finish(start, unpivot(in, std::move(input)));
}

Plan with_lateral_views(Tokens& in, Plan input) {
  for (size_t start = in.position(); in.accept("LATERAL", "VIEW"); start = in.position()) {
    input = in.finish(start, lateral_view(in, std::move(input)));
    if (!at_pivot(in) && !at_unpivot(in)) continue;
    throw Error(
        fmt::format("NOT_ALLOWED_IN_FROM.LATERAL_WITH_{}", at_pivot(in) ? "PIVOT" : "UNPIVOT"),
        "A LATERAL VIEW needs a subquery around it before a PIVOT or an UNPIVOT.", in.since(start));
  }
  return input;
}

}  // namespace graft::parser

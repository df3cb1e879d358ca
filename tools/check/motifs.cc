#include "graft/tools/check/motifs.h"

#include <fmt/format.h>

#include <array>

namespace graft::check {
namespace {

Term test(std::string sql, std::vector<Term> parts) {
  return {Role::operation, TypeId::boolean, std::move(sql), std::move(parts)};
}

Term on_side(Term column, Side side) {
  column.side = side;
  return column;
}

Term filter(Term condition, Term input) {
  return {.role = Role::filter, .parts = {std::move(condition)}, .inputs = {std::move(input)}};
}

class Motifs {
 public:
  Motifs(Expressions& expressions, Random& random, absl::FunctionRef<Term(int)> input)
      : expressions_(expressions), random_(random), input_(input) {}

  Term any() {
    constexpr std::array makers{
        &Motifs::repeated,        &Motifs::totals,        &Motifs::joined_back,
        &Motifs::join_on_key,     &Motifs::grouped_join,  &Motifs::grouped_join,
        &Motifs::top_of_windows,  &Motifs::rollup,        &Motifs::slices,
        &Motifs::narrowly_joined, &Motifs::repeated_call, &Motifs::from_list};
    return (this->*random_.pick(makers))();
  }

 private:
  Term column() { return expressions_.column(expressions_.some_type()); }
  Term call() { return expressions_.aggregate_call({.depth = random_.percent(70) ? -1 : 1}); }
  Term rows() { return input_(random_.percent(70) ? 0 : 1); }

  Term perhaps_filtered(Term input) {
    if (random_.percent(30)) return input;
    return filter(expressions_.scalar(TypeId::boolean, {.depth = 0}), std::move(input));
  }

  Term grouped(std::vector<Term> parts, Term input) {
    for (size_t calls = random_.between(parts.empty() ? 1 : 0, 2); calls > 0; --calls) {
      parts.push_back(call());
    }
    return {.role = Role::aggregate,
            .text = "$0",
            .parts = std::move(parts),
            .inputs = {std::move(input)}};
  }

  Term join(Term left, Term right, const Term& left_key, const Term& right_key) {
    constexpr std::array words{"JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "SEMI JOIN"};
    const Term same =
        test("($0 = $1)", {on_side(left_key, Side::left), on_side(right_key, Side::right)});
    return {.role = Role::join,
            .text = random_.pick(words),
            .parts = {same},
            .inputs = {std::move(left), std::move(right)}};
  }

  Term repeated() {
    const Term key = column();
    Term part = random_.percent(50) ? input_(1) : join(rows(), input_(0), key, key);
    if (random_.percent(70)) part = grouped({key}, part);
    Term first = perhaps_filtered(part);
    Term second = perhaps_filtered(part);
    if (random_.percent(50)) return join(first, second, key, key);
    return {.role = Role::set_operation, .text = "UNION ALL", .inputs = {first, second}};
  }

  // A WITH query that is a union, of which each use wants the rows with one value.
  Term slices() {
    const Term key = expressions_.column(TypeId::integer);
    const auto slice = [&] {
      return test("($0 = $1)", {key, literal(expressions_.value(key.type))});
    };
    const Term both{.role = Role::set_operation,
                    .text = "UNION ALL",
                    .inputs = {grouped({key}, rows()), grouped({key}, rows())}};
    return {.role = Role::common_table, .parts = {slice(), slice()}, .inputs = {both}};
  }

  // The same groups twice, each time joined to another table.
  Term narrowly_joined() {
    const Term key = column();
    const Term groups = grouped({key}, input_(0));
    const auto use = [&] { return join(groups, perhaps_filtered(input_(0)), key, key); };
    return {.role = Role::set_operation, .text = "UNION ALL", .inputs = {use(), use()}};
  }

  // Aggregates of one input under different filters: cross-joined, or as subqueries.
  Term totals() {
    const Term part = rows();
    if (random_.percent(50)) {
      return {.role = Role::join,
              .text = "JOIN",
              .parts = {literal(true)},
              .inputs = {grouped({}, perhaps_filtered(part)), grouped({}, perhaps_filtered(part))}};
    }
    Term term{.role = Role::project, .inputs = {input_(0)}};
    while (term.parts.size() < 2) {
      const Term total = call();
      if (total.trust != Trust::exact) continue;
      term.parts.push_back({Role::subquery, total.type, "($0)", {total}, {perhaps_filtered(part)}});
    }
    return term;
  }

  // Inputs with commas between them, and their conditions in a WHERE.
  Term from_list() {
    const auto comma = [&](Term left) {
      return Term{.role = Role::join,
                  .text = "JOIN",
                  .parts = {literal(true)},
                  .inputs = {std::move(left), rows()}};
    };
    const Term key = expressions_.column(expressions_.some_type(), Side::last);
    return filter(test("($0 = $1)", {key, expressions_.column(key.type)}),
                  comma(random_.percent(50) ? rows() : comma(rows())));
  }

  Term joined_back() {
    const Term key = column();
    const Term part = random_.percent(50) ? rows() : grouped({key, column()}, rows());
    return join(part, grouped({key}, part), key, key);
  }

  // Often nothing is read of the side that has the key.
  Term join_on_key() {
    const Term key = column();
    const Term right = random_.percent(50) ? grouped({key}, rows()) : input_(0);
    Term pairs = join(rows(), right, expressions_.column(key.type), key);
    if (random_.percent(30)) return pairs;
    if (random_.percent(30)) {
      return filter(test("($0 IS NULL)", {expressions_.column(key.type, Side::last)}), pairs);
    }
    const Term kept = on_side(column(), Side::left);
    return {.role = Role::project, .parts = {kept}, .inputs = {std::move(pairs)}};
  }

  Term grouped_join() {
    const Term key = column();
    std::vector<Term> keys;
    if (random_.percent(60)) keys.push_back(on_side(key, Side::left));
    if (random_.percent(50)) keys.push_back(column());
    return grouped(keys, join(rows(), rows(), key, expressions_.column(key.type)));
  }

  Term top_of_windows() {
    const char* rank = random_.pick(std::array{"row_number()", "rank()", "dense_rank()"});
    Term window{.role = Role::window, .inputs = {rows()}};
    window.parts = {{.role = Role::aggregate_call, .type = TypeId::integer, .text = rank},
                    {.role = Role::sort_key,
                     .text = random_.percent(50) ? "$0 ASC" : "$0 DESC",
                     .parts = {column()}}};
    if (random_.percent(75)) window.parts.push_back(column());
    const char* sign = random_.pick(std::array{"<=", "<=", "<", "=", ">"});
    const std::string sql = fmt::format("($0 {} {})", sign, random_.between(0, 3));
    return filter(test(sql, {expressions_.column(TypeId::integer, Side::last)}), window);
  }

  Term rollup() {
    Term term = grouped({column(), column()}, rows());
    term.text = random_.percent(70) ? "ROLLUP($0)" : "CUBE($0)";
    return term;
  }

  // One call, which may fail, in several places: bare, or behind some condition.
  Term repeated_call() {
    const Term divisor = expressions_.column(TypeId::integer);
    const Term bare{Role::operation, TypeId::integer, "abs(6 % $0)", {divisor}};
    const auto guard = [&] {
      return random_.percent(60) ? test("($0 <> 0)", {divisor})
                                 : expressions_.scalar(TypeId::boolean, {.depth = 0});
    };
    const auto use = [&] {
      Term term = bare;
      if (random_.percent(40))
        term = {Role::operation, bare.type, "IF($0, $1, 1)", {guard(), bare}};
      term.number = random_.next();
      return term;
    };
    Term input = rows();
    if (random_.percent(60)) {
      const char* sql =
          random_.pick(std::array{"($0 AND $1 < 1)", "($0 OR $1 < 1)", "($1 < 1 AND $0)"});
      input = filter(test(sql, {guard(), use()}), input);
    }
    if (random_.percent(50))
      return {.role = Role::project, .parts = {use(), use()}, .inputs = {input}};
    const char* sql = random_.percent(60) ? "max($0)" : "max($0) FILTER (WHERE $1)";
    return grouped({use(), {Role::aggregate_call, bare.type, sql, {use(), guard()}}}, input);
  }

  Expressions& expressions_;
  Random& random_;
  absl::FunctionRef<Term(int)> input_;
};

}  // namespace

Term motif(Expressions& expressions, Random& random, absl::FunctionRef<Term(int)> input) {
  return Motifs(expressions, random, input).any();
}

// The planner puts a test that cannot fail first wherever it stands, so most of the guards can.
void plant_guard(Term& query, Expressions& expressions, Random& random) {
  const Term divisor = expressions.column(TypeId::integer);
  std::vector<Term*> filters;
  for (Term* term = &query; term; term = term->inputs.empty() ? nullptr : term->inputs.data()) {
    if (term->role == Role::filter) filters.push_back(term);
  }
  if (filters.size() < 2) return;
  for (Term* above : filters) above->parts = {test("((6 % $0) = 0)", {divisor})};
  filters.back()->parts[0].text =
      random.pick(std::array{"(abs($0) > 0)", "((-$0) <> 0)", "($0 <> 0)"});
}

}  // namespace graft::check

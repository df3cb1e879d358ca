#include "graft/testing/source/generator.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "graft/testing/source/terms.h"

namespace graft::test {
namespace {

class Generator {
 public:
  Generator(const Subject& subject, uint64_t seed) : subject_(subject), pick_(subject, seed) {
    for (size_t i = 0; i < pick_.columns().size(); ++i) {
      const Term& column = pick_.columns()[i];
      if (column.type.is_nested()) nested_.push_back(column);
      if (column.is_plain() && joins_to_few(i)) join_keys_.push_back(column);
      magnitudes_[column.sql] = magnitude(i);
    }
  }

  std::vector<Query> queries(Aspect aspect) {
    const bool has_plain = !pick_.plain_columns().empty();
    switch (aspect) {
      case Aspect::filters:
        return filters();
      case Aspect::fields:
        return repeat(nested_.empty() ? 0 : 150, &Generator::with_fields);
      case Aspect::limits:
        return repeat(50, &Generator::limited);
      case Aspect::top_rows:
        return repeat(has_plain ? 100 : 0, &Generator::top_rows);
      case Aspect::aggregates:
        return repeat(has_plain ? 150 : 0, &Generator::aggregated);
      default:
        return repeat(join_keys_.empty() ? 0 : 50, &Generator::joined);
    }
  }

 private:
  std::vector<Query> repeat(size_t count, Query (Generator::*make)()) {
    std::vector<Query> made;
    while (made.size() < count) made.push_back((this->*make)());
    return made;
  }

  bool joins_to_few(size_t column) const {
    absl::flat_hash_map<Value, size_t> counts;
    size_t pairs = 0;
    for (const Row& row : subject_.rows) pairs += 2 * counts[row[column]]++ + 1;
    return pairs <= std::max<size_t>(20'000, 4 * subject_.rows.size());
  }

  // The sum of the finite absolute values, which bounds the rounding error of any total.
  double magnitude(size_t column) const {
    const DataType type = subject_.schema()[column].type;
    double sum = 0;
    for (const Row& row : subject_.rows) {
      if (row[column].is_null() || (!type.is_floating() && !type.is_integral())) continue;
      const double value =
          type.is_floating() ? row[column].real() : static_cast<double>(row[column].integer());
      if (std::isfinite(value)) sum += std::abs(value);
    }
    return sum;
  }

  Term plain() { return pick_.one_of(pick_.plain_columns()); }

  Query some_columns() {
    Query query;
    for (size_t count = pick_.below(4); count-- > 0;) {
      query.select.push_back(pick_.one_of(pick_.columns()).sql);
    }
    return query;
  }

  Query maybe_filtered(Query query) {
    if (pick_.one_in(2)) query.where.push_back(pick_.condition(pick_.one_in(4) ? 1 : 0));
    return query;
  }

  Query with_limit(Query query) {
    const size_t rows = subject_.rows.size();
    query.limit = pick_.one_of<uint64_t>({1, 2, 10, pick_.below(rows) + 1, rows, rows + 1});
    if (pick_.one_in(3)) query.offset = pick_.one_of<uint64_t>({1, 3, pick_.below(rows), rows});
    return query;
  }

  Query::Key key(std::string value) {
    return {std::move(value), pick_.word({"ASC", "DESC", "ASC NULLS LAST", "DESC NULLS FIRST"})};
  }

  // First each column's edges, or those of some if there are many, and then tests at random.
  std::vector<Query> filters() {
    constexpr size_t most_columns = 25;
    const Terms& columns = pick_.columns();
    const size_t start = pick_.below(columns.size());
    std::vector<Query> made;
    for (size_t i = 0; i < std::min(columns.size(), most_columns); ++i) {
      for (const Predicate& test : pick_.edge_tests(columns[(start + i) % columns.size()])) {
        made.push_back(some_columns());
        made.back().where = {test};
      }
    }
    std::ranges::move(repeat(400, &Generator::filtered), std::back_inserter(made));
    return made;
  }

  Query filtered() {
    Query query = some_columns();
    query.where.push_back(pick_.one_in(4) ? pick_.condition(2)
                                          : pick_.test_of(pick_.one_of(pick_.columns())));
    if (pick_.one_in(5)) query.where.push_back(pick_.condition(0));
    return query;
  }

  Query with_fields() {
    Query query;
    const Term column = pick_.one_of(nested_);
    Term root = column;
    if (column.type.is(TypeId::array) && pick_.one_in(3)) {
      query.lateral_view = fmt::format("OUTER explode({}) graft_view AS graft_element", column.sql);
      root = {"graft_element", column.type.element()};
    }
    for (size_t count = 1 + pick_.below(3); count-- > 0;) {
      const Term part = pick_.one_in(6) ? root : pick_.part_of(root);
      query.select.push_back(part.type.is_nested() && pick_.one_in(2) ? part.sql + " IS NULL"
                                                                      : part.sql);
    }
    if (pick_.one_in(3)) query.select.push_back(pick_.part_of(pick_.one_of(pick_.columns())).sql);
    if (pick_.one_in(2)) {
      query.where.push_back(pick_.test_of(pick_.one_in(4) ? column : pick_.part_of(column)));
    }
    return query;
  }

  Query limited() { return with_limit(maybe_filtered(some_columns())); }

  Query top_rows() {
    Query query = maybe_filtered(some_columns());
    query.order.push_back(key(plain().sql));
    if (pick_.one_in(3)) query.order.push_back(key(plain().sql));
    return pick_.one_in(8) ? query : with_limit(query);
  }

  Query aggregated() {
    Query query = maybe_filtered({});
    while (query.group.size() < 2 && pick_.one_in(2)) query.group.push_back(plain().sql);
    for (size_t count = pick_.below(3) + (query.group.empty() ? 1 : 0); count-- > 0;) {
      const Term column = plain();
      std::vector<std::string> calls{"count(*)", "count({})", "count(DISTINCT {})", "min({})",
                                     "max({})"};
      if (column.type.is_numeric()) calls.insert(calls.end(), {"sum({})", "sum({})", "avg({})"});
      const std::string call = pick_.word(calls);
      if (call == "sum({})" || call == "avg({})") {
        query.tolerance = std::max(query.tolerance, 1e-12 * magnitudes_[column.sql]);
      }
      query.select.push_back(fmt::format(fmt::runtime(call), column.sql));
      if (pick_.one_in(10)) query.select.back() += " FILTER (WHERE " + pick_.condition(0).sql + ")";
    }
    if (query.group.empty() || query.tolerance != 0 || !pick_.one_in(4)) return query;
    query.order.push_back(key(query.group[0]));
    return with_limit(query);
  }

  // Half count the pairs: the planner keeps for itself a join that would send more than its inputs.
  Query joined() {
    Query query;
    const Term left = pick_.one_of(join_keys_);
    Term right = pick_.one_of(join_keys_);
    if (right.type != left.type) right = left;
    query.join = pick_.word(
        {"JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN"});
    query.on = fmt::format("a.{} {} b.{}", left.sql, pick_.word({"=", "=", "<=>"}), right.sql);
    if (pick_.one_in(2)) query.on += " AND " + pick_.condition(0, "b.").sql;
    if (pick_.one_in(2)) query.where.push_back(pick_.condition(0, "a."));
    const bool gives_both = query.join != "SEMI JOIN" && query.join != "ANTI JOIN";
    const std::string second = (gives_both ? "b." : "a.") + plain().sql;
    query.select = {"a." + plain().sql, second};
    if (pick_.one_in(2)) query.select = {"count(*)", "count(" + second + ")"};
    return query;
  }

  const Subject& subject_;
  TermPicker pick_;
  Terms nested_;
  Terms join_keys_;
  absl::flat_hash_map<std::string, double> magnitudes_;
};

}  // namespace

std::vector<Query> queries_for(const Subject& subject, Aspect aspect, uint64_t seed) {
  if (subject.schema().empty()) return {};
  return Generator(subject, seed).queries(aspect);
}

}  // namespace graft::test

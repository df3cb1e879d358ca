#pragma once

// Random pieces of SQL that suit a table's types and values.

#include <absl/container/node_hash_map.h>

#include <random>

#include "graft/testing/source/query.h"
#include "graft/testing/source/subject.h"

namespace graft::test {

// A column, or a part of one.
struct Term {
  std::string sql;
  DataType type;

  // Whether its values can be written as literals, and compared.
  bool is_plain() const {
    return !type.is_nested() && !type.is(TypeId::null) && type.user_name().empty();
  }
};
using Terms = std::vector<Term>;

class TermPicker {
 public:
  TermPicker(const Subject& subject, uint64_t seed);

  size_t below(size_t count) { return random_() % count; }
  bool one_in(size_t count) { return below(count) == 0; }
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  std::string word(const std::vector<std::string>& choices) { return one_of(choices); }

  const Terms& columns() const { return columns_; }
  const Terms& plain_columns() const { return plain_columns_; }
  // Goes some way down into the fields, elements and values of a term.
  Term part_of(Term term);

  // `alias` is empty, or goes before each column, as `a.` does.
  Predicate test_of(const Term& term, const std::string& alias = "");
  // Every comparison with each of the values at which sources tend to go wrong.
  std::vector<Predicate> edge_tests(const Term& term);
  // Tests of any of the plain columns, under AND, OR and NOT.
  Predicate condition(int depth, const std::string& alias = "");

 private:
  // The values that are not NULL, ascending, for each batch that has any.
  const std::vector<Row>& values_of(const Term& term);
  Value value_of(const Term& term);
  Value near(const Value& value);
  std::string literal(const Term& term);
  Predicate positive_test_of(const Term& term, const std::string& alias);
  std::string text_test(const Term& term, const std::string& sql);

  const Subject& subject_;
  std::mt19937_64 random_;
  Terms columns_;
  Terms plain_columns_;
  absl::node_hash_map<std::string, std::vector<Row>> values_;
};

}  // namespace graft::test

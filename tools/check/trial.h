#pragma once

// A generated query with its tables. Every Term of the right shape prints as a query whose answer
// SQL determines, so the generator and the shrinker can swap parts without minding scopes.

#include <cstdint>
#include <string>
#include <vector>

#include "graft/algebra/data/value.h"

namespace graft::check {

// What a Term is. The comments say what its `text` and `parts` hold.
enum class Role : uint8_t {
  literal,
  column,     // whichever column of its type in scope suits its `number` best
  operation,  // SQL with $0, $1 for the parts
  subquery,   // the same. The last part is selected from the input, and stands for that query.

  aggregate_call,  // as an operation
  sort_key,        // as an operation

  table,
  inline_table,
  filter,         // the condition
  project,        // the columns
  aggregate,      // "ROLLUP($0)" or the like; the keys and the aggregate_calls
  window,         // the frame; an aggregate_call, the partition's keys and the sort_keys
  join,           // "LEFT JOIN"; the condition
  sort,           // the sort_keys
  limit,          // "LIMIT 1 OFFSET 2"
  set_operation,  // "UNION ALL"
  generate,       // what follows the input, with $0 for the values, $1 a table and $2 a column
  pivot,          // the measure, the groups and the key
  unpivot,        // "UNPIVOT INCLUDE NULLS"; the columns, of which those like the last are turned
  common_table,   // a condition for each use
  recursion,      // the conditions for going on
};

// How far SQL determines a column. Only exact ones are read by the rest of the query.
enum class Trust : uint8_t {
  exact,
  rounded,    // it depends on the order in which floats are added
  arbitrary,  // as under a LIMIT without an order
};

// Where a column is looked for first.
enum class Side : uint8_t { any, left, right, outer, last };

struct Term {
  Role role = Role::literal;
  DataType type{};  // of an expression. A decimal's precision may differ.
  std::string text{};
  std::vector<Term> parts{};   // expressions
  std::vector<Term> inputs{};  // relations
  Value value{};               // of a literal
  uint64_t number = 0;         // tells it from others, and stays as they come and go
  size_t table = 0;
  std::string hint{};  // of a join, for its right side: "BROADCAST"
  Side side = Side::any;
  Trust trust = Trust::exact;

  bool is_scalar() const { return role <= Role::subquery; }
  bool is_relation() const { return role >= Role::table; }
};

inline Term literal(const Value& value) { return {.type = value.type(), .value = value}; }

// Parents first. `visit` may change a term, and the walk enters what it became.
template <class T>
void each_term(T& term, const auto& visit) {
  visit(term);
  for (T& input : term.inputs) each_term(input, visit);
  for (T& part : term.parts) each_term(part, visit);
}

inline std::vector<Term*> terms_in(Term& root) {
  std::vector<Term*> terms;
  each_term(root, [&](Term& term) { terms.push_back(&term); });
  return terms;
}

using Row = std::vector<Value>;

// How a table stores its rows. The query sees the same columns in each case.
enum class Layout : uint8_t {
  flat,
  structs,  // each row is one struct
  list,     // one array holds a struct for each row
};

struct Table {
  std::string name;
  Schema columns{};
  std::vector<Row> rows{};
  Layout layout = Layout::flat;
  std::string claims{};  // options of the source `mock`, if it is read through that
};

struct Trial {
  Term query{};
  std::vector<Table> tables{};
  std::vector<std::string> rules_off{};
};

}  // namespace graft::check

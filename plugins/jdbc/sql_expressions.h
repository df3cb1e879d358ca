#pragma once

// Expressions as SQL, where the database gives Spark's answer. Text is empty where it may not.

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/database.h"

namespace graft::jdbc {

using namespace database;

// A value in SQL, with the ways in which it may be used.
struct Term {
  std::string sql;
  Forms forms{};
  bool retyped = false;  // as in Table

  explicit operator bool() const { return !sql.empty(); }
};

// By ColumnId or, for InputColumns, by ordinal.
using Terms = absl::flat_hash_map<uint32_t, Term>;

// Empty if the pattern or an operand is.
std::string filled(std::string_view pattern, std::string_view first, std::string_view second = " ");
// With AND or OR between them, nested so that a long list is not a deep expression.
std::string connected(std::span<const std::string> conditions, std::string_view connective);

// The parameters of one statement. Until finish(), text refers to them by placeholders, so it can
// be copied, moved and dropped freely.
class Bindings {
 public:
  explicit Bindings(const Dialect& dialect) : dialect(dialect) {}

  std::string bind(const Value& value);
  static bool occur_in(std::string_view text);
  Query finish(std::string_view text) const;

  const Dialect& dialect;

 private:
  std::vector<Value> values_;
};

// Translates the expressions of one SELECT.
class Translator {
 public:
  // `checks` gets those of the columns that are compared or aggregated.
  Translator(Bindings& bindings, const Terms& columns, std::vector<std::string>& checks);

  // They are apart because not every database has boolean values.
  Term value(const Expr& expr);
  std::string condition(const Expr& expr);
  // True at least wherever `expr` is.
  std::string loose_condition(const Expr& expr);

  // A value in one of its forms: `as(&Forms::order, x)`.
  std::string as(std::string Forms::* form, const Expr& expr);
  std::string as(std::string Forms::* form, const Term& term);

  const Dialect& dialect() const { return bindings.dialect; }

  Bindings& bindings;
  const Terms& columns;

 private:
  Term translate(const Rule& rule, const Expr& expr);

  std::vector<std::string>& checks_;
  Context context_;
  int depth_ = 0;
};

}  // namespace graft::jdbc

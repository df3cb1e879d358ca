#pragma once

// Keys and functional dependencies. Everything here is proven, so answers may rest on it.

#include <optional>
#include <vector>

#include "graft/algebra/plans/plan.h"

namespace graft {

// What holds for the rows of one run of a plan. Rows *agree* on a column if GROUP BY would put them
// together: NULL agrees with NULL, and 0.0 with -0.0. A no only means that there is no proof.
//
// It also speaks of columns that the plan has dropped on the way, as if each row still had them, so
// a node that only drops or reorders rows or columns can give its child's as they are.
class Dependencies {
 public:
  // Whether no two rows agree on all of `columns`. For no columns: whether there is at most one
  // row.
  bool is_key(const ColumnSet& columns) const;
  // All that rows agree on once they agree on `columns`. For no columns: the constants.
  ColumnSet closure(ColumnSet columns) const;
  // Those of `columns` that the rest do not decide. The earlier ones are dropped first.
  ColumnSet reduced(const std::vector<ColumnId>& columns) const;
  // The columns that agree with this one within each row, itself included.
  ColumnSet equal_columns(ColumnId column) const;

  // Comes before any fact about them. dependencies() adds the plan's output in the end.
  void add_columns(const ColumnSet& columns) { columns_ |= columns; }
  void add_key(ColumnSet key);
  void add_dependency(ColumnSet from, ColumnSet to);
  void add_equality(ColumnId a, ColumnId b);
  // The columns that these named expressions compute from `input`.
  void add_definitions(const Exprs& named, const ColumnSet& input);
  // A condition on `input` that is true for every row.
  void add_condition(const Expr& condition, const ColumnSet& input);

  // Each row may now come any number of times.
  void repeat_rows();
  // Each row may now be paired with each of `other`, once.
  void pair_with(Dependencies other);
  // Rows with only NULLs are added. In those that there were, `never_null` have none.
  void pad_with_nulls(const ColumnSet& never_null);

  // Some key, which may have dropped or needless columns.
  const std::optional<ColumnSet>& some_key() const { return key_; }

 private:
  struct Dependency {
    ColumnSet from;
    ColumnSet to;
  };

  void add_equality(ColumnSet equal);
  void add_equation(const Expr& a, const Expr& b);

  ColumnSet columns_;
  // It decides all columns. Any other key is a dependency that leads to it.
  std::optional<ColumnSet> key_;
  std::vector<Dependency> dependencies_;
  std::vector<ColumnSet> equalities_;  // disjoint
};

// Derived on first use, children first, and kept with the node. Safe from several threads.
const Dependencies& dependencies(const Plan& plan);

// Whether no row of `side` meets `condition` with two rows of `other`.
bool has_one_match(const Plan& side, const Plan& other, const Expr& condition);

// Whether values that agree are the same in every way. Not so 0.0 and -0.0, or those of a user
// type.
bool agreeing_means_identical(DataType type);

}  // namespace graft

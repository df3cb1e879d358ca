#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graft/tools/check/steering.h"
#include "graft/tools/check/trial.h"

namespace graft::check {

// What may be written at some place in a query.
struct Place {
  int depth = 2;
  bool subqueries = false;
  bool random = false;
  std::span<const Side> sides{};  // where columns come from

  Place deeper() const { return {depth - 1, subqueries, random, sides}; }
};

// Writes the expressions of one query. They favour a few types and reuse each other, since rules
// look for operands that belong together.
class Expressions {
 public:
  // Gives the input of a subquery.
  using Input = std::function<Term(const Wish&)>;

  Expressions(const Steering& steering, Random& random, Input input);

  DataType some_type();
  Value value(DataType type);
  Term column(DataType type, Side side = Side::any);

  // An empty `type` allows any. What it cannot grant of a wish, it leaves out.
  Term scalar(DataType type, Place place, const Wish& wish = {});
  Term aggregate_call(Place place, const Wish& wish = {});
  Term subquery(DataType type, Place place);
  // A random operation with `operand` in it.
  Term around(const Term& operand, Place place);

 private:
  using Attempt = std::optional<Term>;
  using Types = std::map<char, DataType>;

  DataType type_among(std::span<const DataType> types);
  Term unwished(DataType type, Place place);
  Term leaf(DataType type, Place place);
  Attempt wished(DataType type, Place place, const Wish& wish);
  Attempt wished_anew(DataType type, Place place, const Wish& wish);
  Attempt wished_literal(DataType type, const Wish& wish);
  const Form* pick_form(DataType type, absl::FunctionRef<bool(const Form&)> suits);
  bool fits(const Form& form, const Wish& wish);
  Attempt apply(const Form& form, DataType type, Place place, const Wish& wish);
  Attempt operand(const Slot& slot, Types& types, Place place, const Wish& wish);
  Attempt selected(const Form& form, Types& types);
  Attempt retried(absl::FunctionRef<Attempt()> attempt);

  const Steering& steering_;
  Random& random_;
  Input input_;
  std::vector<DataType> favourites_;
  size_t odd_percent_;
  size_t random_percent_;
  std::map<std::string, Term> captures_;
  std::vector<Term> reusable_;
  std::optional<Term> divisor_;  // in a query that is about guards: the column that they share
};

}  // namespace graft::check

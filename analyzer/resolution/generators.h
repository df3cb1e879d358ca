#pragma once

#include <absl/functional/function_ref.h>

#include "graft/analyzer/resolution/resolver.h"

namespace graft::analyzer {

bool is_generator(std::string_view function, Context& context);
// For a generator that is none of a SELECT's columns.
Error misplaced_generator(std::string_view function, Context& context);
// A generator in FROM.
Plan generated_table(const Expr& use, Context& context);

// The generators of one SELECT list. Each leaves behind the columns in which it will give its rows.
class Generation {
 public:
  // Those columns, if a result is a generator, with or without aliases. Else nothing.
  std::optional<Attributes> add(const Expr& result, const NameScope& scope, Context& context);
  bool is_read_by(const Expr& expr) const { return references(expr).intersects(ids_); }
  Exprs arguments() const;

  // Puts the arguments in terms of the columns of the query's Aggregate.
  void lift(absl::FunctionRef<Expr(const Expr&)> lifted);
  // `later` are computed above the result. They and the arguments may read one draw of rand().
  Plan build(Plan input, std::vector<Expr*> later);

 private:
  struct Step {
    Expr call;
    bool outer;
    Attributes output;
  };

  std::vector<Step> steps_;
  ColumnSet ids_;
};

}  // namespace graft::analyzer

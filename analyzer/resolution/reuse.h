#pragma once

// Using one piece of a query in several places: a WITH definition, an alias, the value in BETWEEN.
// A copy must not define a column id again, nor draw rand() again.

#include <initializer_list>

#include "graft/algebra/plans/plan.h"

namespace graft::analyzer {

// Marks a value that differs each time. All Draws with one id stand for the same draw.
GRAFT_NODE(Draw, Expr, (Expr, value), (uint32_t, id));
inline GRAFT_BEHAVIOUR(Draw) { facts.type = type_of(node->value); }
inline GRAFT_SHOW(Draw) { out << node->value; }

// An expression that copy_of() can be given.
Expr reusable(const Expr& expr);
Expr copy_of(const Expr& expr, Context& context);
Plan copy_of(const Plan& plan, Context& context);
// Counts towards the limit on how far copies may grow a query: each level of them can double it.
void count_copy(const Tree& tree, Context& context);

// Takes the Draws out of the expressions. Gives `input` with a column for each that was copied.
Plan draw_once(std::span<Expr* const> exprs, const Plan& input);

}  // namespace graft::analyzer

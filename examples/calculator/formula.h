#pragma once

// The language: sums and products of numbers and variables, derivatives, and definitions.

#include <absl/strings/str_cat.h>

#include <string>
#include <string_view>

#include "graft/rules/module.h"

namespace calculator {

GRAFT_TREE(Formula);

GRAFT_NODE(Number, Formula, (double, value));
inline GRAFT_SHOW(Number) { out << absl::StrCat(node->value); }

GRAFT_NODE(Variable, Formula, (std::string, name));
inline GRAFT_SHOW(Variable) { out << node->name; }

GRAFT_FAMILY(Operation, Formula, (Formula, left), (Formula, right));
GRAFT_MEMBER(Sum, Operation);
inline GRAFT_SHOW(Sum) { out << '(' << node->left << " + " << node->right << ')'; }
GRAFT_MEMBER(Difference, Operation);
inline GRAFT_SHOW(Difference) { out << '(' << node->left << " - " << node->right << ')'; }
GRAFT_MEMBER(Product, Operation);
inline GRAFT_SHOW(Product) { out << '(' << node->left << " * " << node->right << ')'; }

// d(of, by)
GRAFT_NODE(Derivative, Formula, (Formula, of), (std::string, by));
// let(name, value, body)
GRAFT_NODE(Let, Formula, (std::string, name), (Formula, value), (Formula, body));

// Throws a graft::Error that says where the text goes wrong.
Formula parse(std::string_view text);

// Defines the phase "calculation".
graft::Module calculation();

}  // namespace calculator

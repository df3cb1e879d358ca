// Mistakes in the DSL. Each must be reported at its own line, in plain words.

#include "graft/rules/module.h"

using namespace graft;

GRAFT_TREE(Expr);
GRAFT_TREE(Plan);
GRAFT_NODE(Literal, Expr, (int64_t, value));
GRAFT_NODE(Add, Expr, (Expr, left), (Expr, right));
GRAFT_NODE(Filter, Plan, (Expr, condition), (Plan, child));

GRAFT_RULE(Mistakes) {
  Expr local;
  // expected-error@+1 1+ {{wrong number of fields for Add { Expr left; Expr right;}}
  GRAFT_CASE((x), Add(x)) { return x; };
  // expected-error@+1 1+ {{the capture `y` is not in the pattern}}
  GRAFT_CASE((x, y), Add(x, _)) { return x; };
  // expected-error@+1 1+ {{`x` must be in every alternative, with one type wherever it is}}
  GRAFT_CASE((x), Add(x, Literal(x))) { return x; };
  // expected-error@+1 1+ {{the capture `y` must be in every alternative}}
  GRAFT_CASE((x, y), Add(x, y) | Add(x, _)) { return x; };
  // expected-error@+1 1+ {{an argument has the wrong type for its field in Add}}
  GRAFT_CASE((x), Add(Filter(x, _), _)) { return x; };
  // expected-error@+1 1+ {{a pattern starts at kinds of one tree type}}
  GRAFT_CASE((x), x) { return x; };
  // expected-error@+1 1+ {{they cannot use its local variables}}
  GRAFT_CASE((x), Add(x, _)) { return local; };
  // expected-error@+1 1+ {{commutes() takes a pattern for a node with two fields}}
  GRAFT_CASE((x), commutes(Literal(x))) { return Literal(x); };
  // expected-error@+1 1+ {{no viable conversion from returned value}}
  GRAFT_CASE((x, c), Filter(x, c)) { return x; };
  // expected-error@+1 1+ {{an argument has the wrong type for its field in Add}}
  GRAFT_CASE((x), Add(x, 3)) { return x; };
  // expected-error@+1 1+ {{an argument has the wrong type for its field in Add}}
  GRAFT_CASE((x), Add(has(x), _)) { return x; };
  // expected-error@+1 1+ {{an argument has the wrong type for its field in Add}}
  GRAFT_CASE((x), Add(x, _)) { return Add(x, 1); };
  // expected-error@+1 1+ {{a pattern starts at kinds of one tree type}}
  GRAFT_CASE((x), Add(x, _) | Filter(x, _)) { return x; };
  // expected-error@+1 1+ {{where() takes fields of its own kind}}
  GRAFT_CASE((x), Add.where(Filter.condition = x)) { return x; };
}

GRAFT_RULE(UnlistedCapture) {
  // expected-error@+3 {{use of undeclared identifier 'y'}}
  // expected-error@+2 0+ {{GraftBound}}
  // expected-error@+1 0+ {{static assertion}}
  GRAFT_CASE((x), Add(x, y)) { return x; };
}

// expected-error@+1 {{no rule would reach the trees in `child`}}
GRAFT_NODE(OptionalChild, Expr, (std::optional<Expr>, child));
// expected-error@+1 {{no rule would reach the trees in `rows`}}
GRAFT_NODE(NestedLists, Expr, (std::vector<std::vector<Expr>>, rows));

struct Bare {};
// expected-error@+1 {{the type of `value` needs a default constructor, ==, AbslHashValue}}
GRAFT_NODE(BareValue, Expr, (Bare, value));
enum class Unnamed { one };
// expected-error@+1 {{the type of `values` needs}}
GRAFT_NODE(PlainEnums, Expr, (std::vector<Unnamed>, values));

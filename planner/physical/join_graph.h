#pragma once

// A cluster of inner, semi and anti joins, as its inputs and the conditions between them.

#include <bit>
#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/strategy.h"

namespace graft::planner {

// Some of a graph's inputs, one bit for each.
using InputSet = UInt128;
inline constexpr size_t most_inputs = 128;

inline InputSet only(size_t input) { return InputSet{1} << input; }
inline bool includes(InputSet set, InputSet part) { return (set & part) == part; }
inline size_t first_of(InputSet set) {
  const auto low = static_cast<uint64_t>(set);
  return low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(set >> 64));
}

// The joins as they were written, taken apart.
struct JoinCluster {
  // Whether a cluster starts at this node.
  static bool starts_at(const Plan& plan);
  explicit JoinCluster(const Plan& root);

  struct Condition {
    Expr condition;
    InputSet below;  // the inputs under the node that had it
    // The right input of a semi or anti join comes last, and is never taken apart.
    JoinType type = JoinType::inner;
  };
  Plans inputs;
  std::vector<Condition> conditions;  // in the order in which they ran
};

struct JoinGraph {
  JoinGraph(const JoinCluster& cluster, Estimator& estimator);

  struct Input {
    Plan plan;
    // The right side of a semi or anti join is only ever joined by that join, to a set that
    // includes `needs`.
    JoinType type = JoinType::inner;
    InputSet needs = 0;
    Expr condition{};
    InputSet neighbours = 0;
  };

  // Expressions that each read one input, and that are equal in every result row.
  struct Class {
    struct Member {
      Expr value;
      size_t input;
    };
    std::vector<Member> members;  // from the largest table down
    InputSet inputs = 0;
    InputSet users = 0;  // those, and the inputs that a Link joins with them
  };

  // A key that does not carry over to third parties: `<=>`, or one of a semi or anti join.
  struct Link {
    std::array<size_t, 2> classes;
    InputSet needs;
    bool null_safe;
  };

  // Any other conjunct. It runs as soon as all of `needs` are joined, after the ones before it.
  struct Predicate {
    Expr conjunct;  // absent if an Input's condition has it
    InputSet needs;
    double share;
  };

  std::vector<Input> inputs;
  std::vector<Class> classes;
  std::vector<Link> links;
  std::vector<Predicate> predicates;
};

}  // namespace graft::planner

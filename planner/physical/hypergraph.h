#pragma once

// What any order of a cluster's joins must respect.
//
// Each condition, and each join that is not inner, gets the set of inputs that it needs: the total
// eligibility set of Moerkotte, Fender and Eich (2013). Their conflict rules come down to one here,
// which also covers cross products: an inner join takes two trees of the same zone.

#include <array>
#include <optional>
#include <vector>

#include "graft/algebra/interfaces/input_set.h"
#include "graft/algebra/interfaces/strategy.h"
#include "graft/planner/physical/join_cluster.h"

namespace graft::planner {

struct Hypergraph {
  Hypergraph(const JoinCluster& cluster, Estimator& estimator);

  // In canonical order, each under the conditions that concern it alone.
  std::vector<JoinCluster::Input> inputs;

  // Expressions that each read one input, and that are equal wherever they meet. The operand of any
  // other key has a class too, since estimates go by class.
  struct Class {
    struct Member {
      Expr value;
      size_t input;
    };
    std::vector<Member> members;  // from the largest table down
    InputSet inputs;
  };
  std::vector<Class> classes;

  // An equality of two inputs that does not carry over to third ones.
  struct Key {
    std::array<size_t, 2> classes;
    std::array<size_t, 2> inputs;
    bool null_safe;
  };

  // A conjunct of a filter or an inner join. It runs as soon as all of `needs` are joined, after
  // the ones before it.
  struct Predicate {
    Expr conjunct;
    InputSet reads;
    InputSet needs;
    double share = 1;
    std::optional<Key> key{};
    // If this only runs ahead of a conjunct that can fail: what that one needs.
    InputSet original{};
  };
  std::vector<Predicate> predicates;

  // A join that is not inner. It runs where all of `needs` first meet, and they must meet with each
  // of `sides` on its own side.
  struct Operator {
    Plan node;
    InputSet reads{};
    InputSet needs{};
    std::array<InputSet, 2> sides{};
    size_t zone = 0;
    std::vector<Key> keys{};
    double share = 1;  // of the pairs whose keys match
  };
  std::vector<Operator> operators;
};

}  // namespace graft::planner

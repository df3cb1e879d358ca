#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace graft {

class Relation;

// A relation in a plan. It compares by identity, and prints as its name.
struct RelationRef {
  std::string name;
  std::shared_ptr<const Relation> relation;

  const Relation* operator->() const { return relation.get(); }
  bool operator==(const RelationRef&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const RelationRef& ref) {
    return State::combine(std::move(state), ref.name, ref.relation.get());
  }
};
inline const std::string& to_string(const RelationRef& ref) { return ref.name; }

// Positions in a relation's schema.
using Ordinals = std::vector<uint32_t>;

}  // namespace graft

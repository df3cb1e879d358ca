#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "graft/algebra/data/value.h"

namespace graft {

class Relation;

// Where a relation came from, so that a saved plan can find it again.
struct RelationAddress {
  std::vector<std::string> table{};  // in the catalog; or else
  std::string source{};              // opened with one argument, its path; or else
  std::string function{};            // a table function
  std::vector<Value> arguments{};
};

// A relation in a plan. It compares by identity, and prints as its name.
struct RelationRef {
  std::string name;
  std::shared_ptr<const Relation> relation;
  std::shared_ptr<const RelationAddress> address{};  // without one, `name` is in the catalog

  const Relation* operator->() const { return relation.get(); }
  bool operator==(const RelationRef& other) const {
    return name == other.name && relation == other.relation;
  }
  template <class State>
  friend State AbslHashValue(State state, const RelationRef& ref) {
    return State::combine(std::move(state), ref.name, ref.relation.get());
  }
};
inline const std::string& to_string(const RelationRef& ref) { return ref.name; }
void write_field(FieldWriter& out, const RelationRef& ref);
void read_field(FieldReader& in, RelationRef& ref);

// Positions in a relation's schema.
using Ordinals = std::vector<uint32_t>;

}  // namespace graft

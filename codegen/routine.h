#pragma once

// A whole loop in the language of code.h. It holds all that its machine code depends on, save the
// forms of its inputs, and no pointer to data: equal routines share their code.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "graft/algebra/interfaces/code.h"

namespace graft::codegen {

// A RowCall, with its prepared constants by value or else by number.
struct Callee {
  RowCall::Entry entry = nullptr;
  std::string constants{};
  std::optional<uint32_t> prepared{};

  bool operator==(const Callee&) const = default;
  template <class State>
  friend State AbslHashValue(State state, const Callee& callee) {
    return State::combine(std::move(state), callee.entry, callee.constants, callee.prepared);
  }
};
inline std::string to_string(const Callee&) { return "kernel"; }

// A computed input has only the chosen rows, so it is read by position.
GRAFT_NODE(Input, Code, (uint32_t, index), (DataType, type), (bool, computed));
GRAFT_NODE(Apply, Code, (Callee, callee), (Codes, arguments), (DataType, type));

GRAFT_TREE(Routine);
using Routines = std::vector<Routine>;

GRAFT_NODE(ForEachRow, Routine, (Codes, inputs), (Routine, body));
GRAFT_NODE(Keep, Routine, (Flag, condition));
GRAFT_NODE(Store, Routine, (Codes, values));
// `steps` are Accumulates.
GRAFT_NODE(Update, Routine, (Routines, steps), (bool, one_group));
GRAFT_NODE(Accumulate, Routine, (Callee, callee), (Codes, arguments), (uint64_t, offset),
           (uint64_t, size));

}  // namespace graft::codegen

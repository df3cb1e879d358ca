#pragma once

// The states of all of an aggregate's calls, for some groups at once.

#include <cstddef>
#include <span>

#include "graft/runtime/loops/loops.h"

namespace graft {

// Where the states of each group start.
using Groups = std::span<std::byte* const>;

inline void merge_states(const Updater& updater, Groups into, Groups from, Arena& arena) {
  if (into.empty()) return;
  for (const auto& [accumulator, offset] : updater.slots()) {
    accumulator->merge({into, offset}, {from, offset}, arena);
  }
}

// The columns `keys`, and then the result of each call.
inline Batch with_results(std::span<const Column> keys, const Updater& updater, Groups groups) {
  Batch batch{{keys.begin(), keys.end()}, groups.size()};
  for (const auto& [accumulator, offset] : updater.slots()) {
    batch.columns.push_back(accumulator->finish({groups, offset}));
  }
  return batch;
}

// Takes up to a batch of groups, with a column for each of their keys.
using TakeGroups = absl::FunctionRef<void(std::span<const Column> keys, Groups groups)>;

}  // namespace graft

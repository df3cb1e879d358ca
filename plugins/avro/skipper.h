#pragma once

#include <absl/functional/any_invocable.h>

#include "graft/plugins/avro/binary.h"
#include "graft/plugins/avro/schema.h"

namespace graft::avro {

// Takes one value from the input. A schema is compiled to a tree of them.
using Step = absl::AnyInvocable<void(Input&) const>;

Step skipper(const Type& type);
// The one that the value's index picks.
Step by_branch(std::vector<Step> steps);

// Calls `run(count, bytes)` for each run of an array's or a map's items. A writer may state a
// run's size in bytes.
template <class Run>
void for_each_run(Input& in, const Type& type, const Run& run) {
  const uint64_t min_bytes = type.items->min_bytes + (type.kind == Kind::map ? 1 : 0);
  while (const int64_t declared = in.read_long()) {
    auto count = static_cast<uint64_t>(declared);
    std::optional<uint64_t> bytes;
    if (declared < 0) {
      count = -count;
      bytes = static_cast<uint64_t>(in.read_long());
    }
    in.expect(count, min_bytes);
    run(count, bytes);
  }
}

}  // namespace graft::avro

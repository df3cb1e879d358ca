#include "graft/session/frame/lineage.h"

#include <algorithm>
#include <atomic>

namespace graft::frames {
namespace {

bool is_frame(const Lineage& lineage, uint64_t frame) {
  const auto* renumbered = lineage.as(Renumbered);
  return (renumbered ? renumbered->input : lineage).as(Derived)->frame == frame;
}

}  // namespace

Lineage derive(std::vector<Lineage> inputs) {
  static std::atomic<uint64_t> frames = 0;
  return Derived(++frames, std::move(inputs));
}

ColumnIds follow(uint64_t frame, ColumnId id, const Lineage& lineage) {
  ColumnIds found;
  if (const auto* renumbered = lineage.as(Renumbered)) {
    for (const ColumnId before : follow(frame, id, renumbered->input)) {
      const size_t i = std::ranges::find(renumbered->from, before) - renumbered->from.begin();
      if (i < renumbered->to.size()) found.push_back(renumbered->to[i]);
    }
    return found;
  }
  // A frame's inputs are older than it. Only a Renumbered takes stack.
  for (const auto* next = lineage.as(Derived); next->frame >= frame;) {
    if (next->frame == frame) {
      found.push_back(id);
      break;
    }
    if (next->inputs.empty()) break;
    const Lineage& left = next->inputs[0];
    if (next->inputs.size() > 1) {
      const Lineage& right = next->inputs[1];
      if (is_frame(right, frame) || !is_frame(left, frame)) {
        std::ranges::copy(follow(frame, id, right), std::back_inserter(found));
      }
      if (is_frame(right, frame) && !is_frame(left, frame)) break;
    }
    if (left.is(Renumbered)) {
      std::ranges::copy(follow(frame, id, left), std::back_inserter(found));
      break;
    }
    next = left.as(Derived);
  }
  return found;
}

}  // namespace graft::frames

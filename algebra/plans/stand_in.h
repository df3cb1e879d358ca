#pragma once

namespace graft {

// Marks a Relation that stands for a query, as a cache does, and that gives way to it once it is
// out of date. The catalog may have one under the name of a view.
class StandIn {
 public:
  virtual ~StandIn() = default;
};

}  // namespace graft

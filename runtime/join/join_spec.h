#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "graft/algebra/plans/physical.h"
#include "graft/runtime/join/join_index.h"
#include "graft/runtime/operators/projection.h"

namespace graft {

// Where a column of a joined row comes from.
struct JoinColumn {
  enum class Side : uint8_t { probe, build, mark };
  Side side;
  uint32_t index;  // in the probe batch, or in the payload
  DataType type;
};
using JoinColumns = std::vector<JoinColumn>;

// A HashJoinExec, worked out into what its operator needs.
class JoinSpec {
  Attributes payload_;

 public:
  JoinSpec(const HashJoinExecNode& join, Context& context);

  template <class... Modes>
  bool is(Modes... modes) const {
    return ((mode == modes) || ...);
  }
  bool gives_pairs() const {
    using enum JoinMode;
    return is(inner, probe_outer, build_outer, full, single);
  }
  bool tracks_probe_rows() const {
    using enum JoinMode;
    return !is(inner, build_outer, build_semi, build_anti);
  }
  bool tracks_build_rows() const {
    using enum JoinMode;
    return is(build_outer, full, build_semi, build_anti);
  }
  // Whether one match settles a probe row.
  bool asks_for_existence() const { return tracks_probe_rows() && !gives_pairs(); }
  bool keys_decide() const { return !residual && !test; }

  JoinMode mode;
  JoinKeys keys;
  Projection build_columns;  // the keys, then the payload
  Projection probe_keys;
  JoinColumns output;
  JoinColumns residual_columns;
  std::optional<Selector> residual;
  JoinColumns test_columns;
  std::optional<Projector> test;
};

}  // namespace graft

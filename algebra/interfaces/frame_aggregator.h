#pragma once

#include <span>

#include "graft/algebra/interfaces/window_function.h"

namespace graft {

// A window puts each frame's result together by merging states, which takes time in the frame's
// width if a state grows with its rows. An Accumulator that is also one of these is asked instead.
class FrameAggregator {
 public:
  // A value for each of `frames`, which are ranges of the arguments' rows and mostly move forward.
  // There is at least one row. Null leaves them to the merging.
  virtual Column over_frames(std::span<const Column> arguments,
                             std::span<const RowRange> frames) const = 0;

 protected:
  ~FrameAggregator() = default;
};

// Numbers the frames anew, for when only the rows `kept`, out of `rows`, are left.
std::vector<RowRange> frames_among(Selection kept, size_t rows, std::span<const RowRange> frames);

}  // namespace graft

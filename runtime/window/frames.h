#pragma once

#include <span>

#include "graft/algebra/interfaces/window_function.h"
#include "graft/runtime/rows/key_encoding.h"

namespace graft {

// Where each row's frame starts, or where it ends.
struct FrameEdge {
  enum class Form : uint8_t { partition, rows, peers, value };

  Form form = Form::partition;
  int64_t offset = 0;  // for `rows`
  // For `value`, positions of two columns of one type: the sort key, and its value at the edge.
  size_t keys = 0;
  size_t values = 0;
  KeyOptions order{};
};

// Fills in a frame for each row. One that would end before it starts is empty.
void find_frames(const FrameEdge& start, const FrameEdge& end, const WindowRows& rows,
                 std::span<const Column> columns, std::span<RowRange> frames);

}  // namespace graft

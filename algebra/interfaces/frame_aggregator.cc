#include "graft/algebra/interfaces/frame_aggregator.h"

#include <numeric>

namespace graft {

std::vector<RowRange> frames_among(Selection kept, size_t rows, std::span<const RowRange> frames) {
  std::vector<uint32_t> before(rows + 1);
  for (size_t i = 0; i < kept.size; ++i) before[kept[i] + 1] = 1;
  std::partial_sum(before.begin(), before.end(), before.begin());
  std::vector<RowRange> result;
  result.reserve(frames.size());
  for (const auto [begin, end] : frames) result.push_back({before[begin], before[end]});
  return result;
}

}  // namespace graft

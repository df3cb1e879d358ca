#pragma once

// Run-length encoding of scalar columns.

#include <cstdint>
#include <memory>
#include <vector>

#include "graft/runtime/cache/compressed_batch.h"

namespace graft::cache {

// Shorter runs take longer to expand than the rows take to read.
inline constexpr size_t min_average_run = 16;

// The rows of a plain column that differ from the row before. 0.0 differs from -0.0.
std::vector<uint32_t> run_starts(const ColumnData& plain);

// It expands to the encoding that `batch` has, so that compiled code does not tell them apart.
std::unique_ptr<CompressedBatch> as_runs(const Column& batch);

}  // namespace graft::cache

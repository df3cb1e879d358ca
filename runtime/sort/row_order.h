#pragma once

// Sorting on one thread. Rows stay where they are: the result is their numbers.

#include <cstdint>
#include <memory>
#include <vector>

#include "graft/runtime/rows/key_encoding.h"

namespace graft {

struct SortKey {
  size_t column;
  KeyOptions options{};
};
using SortKeys = std::vector<SortKey>;

// How a row differs from the one that sorts before it.
enum class Break : uint8_t { none, peers, partition };

struct OrderRequest {
  bool breaks = false;
  size_t partition_keys = 0;  // that many of the first
  // Only so many of the first places have to be right.
  size_t limit = SIZE_MAX;
  // Only so many of the first rows have to come to their places. The others fall between them.
  size_t splitters = SIZE_MAX;
};

struct RowOrder {
  // For take(), which then copies nothing if the rows were in order already.
  Selection all() const { return {is_unchanged ? nullptr : rows.get(), size}; }

  size_t size = 0;
  std::shared_ptr<uint32_t[]> rows;  // those that tie keep their order
  std::shared_ptr<Break[]> breaks;   // for each place, if they were asked for
  bool is_unchanged = true;
};

// The batch may have any number of rows that fits 32 bits.
RowOrder order_rows(const Batch& batch, const SortKeys& keys, const OrderRequest& request = {});

}  // namespace graft

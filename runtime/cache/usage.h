#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace graft {

// A struct or a user-defined type has one of these for each field, named as in `place.x`.
struct ColumnUsage {
  std::string name;
  size_t bytes = 0;
  // How many partitions have each of: plain, bit-packed, dictionary, run-length, words.
  std::map<std::string, size_t> encodings{};
};

// What a cache holds. The bytes and the columns are of the partitions that are in memory.
struct CacheUsage {
  size_t rows = 0;
  size_t bytes = 0;
  size_t partitions_in_memory = 0;
  size_t partitions_evicted = 0;
  // Whether it stays in memory under pressure, since its rows could not be computed again.
  bool pinned = false;
  std::vector<ColumnUsage> columns{};
};

}  // namespace graft

#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/interfaces/writer.h"
#include "graft/files/partitions.h"

namespace graft::files {

// A request to write files, checked, with its options applied.
struct WriteLayout {
  WriteLayout(const WriteRequest& request, std::string_view source, absl::TimeZone time_zone);

  // `values` are for the first of the keys.
  Partition partition_for(std::span<const Value> values) const;
  // As this write would spell a partition with the same keys: `MONTH=01` may be `month=1`.
  Partition respelt(Partition partition) const;
  bool is_in_fixed_partition(const Partition& partition) const;

  std::string path;
  SaveMode mode;
  bool dynamic;
  size_t parts;
  uint64_t max_file_rows = UINT64_MAX;
  absl::TimeZone zone;

  std::vector<std::string> keys;
  std::vector<DataType> key_types;
  std::vector<size_t> key_columns;
  Partition fixed_partition;

  Schema data_schema;
  std::vector<size_t> data_columns;
};

}  // namespace graft::files

#pragma once

// How the values of partition columns are spelt in paths: `day=2024-01-31/part-00000.parquet`.

#include <absl/time/time.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/value.h"

namespace graft::files {

// What one `key=value` folder says, without its escapes.
struct PartitionText {
  std::string key;
  std::optional<std::string> value;  // absent for NULL

  auto operator<=>(const PartitionText&) const = default;
};
// From the outermost folder.
using Partition = std::vector<PartitionText>;

// Absent unless the folder's name is `key=value`.
std::optional<PartitionText> parse_partition_folder(std::string_view name);
std::string partition_folders(const Partition& partition);

// Spark has one folder for NULL and the empty string, and refuses to read `key=`. So both go there,
// and a mark in a file's name says for which of the folders above it the string is meant.
std::string empty_string_mark(const Partition& partition);
Partition partition_of_file(Partition of_folder, std::string_view file_name);

bool has_keys(const Partition& partition, std::span<const std::string> keys);
std::vector<std::string> keys_of(const Partition& partition);
// `partitioned by (a, b)` or `not partitioned`.
std::string describe_partitioning(std::span<const std::string> keys);

std::optional<std::string> partition_text(const Value& value, absl::TimeZone zone);
// Absent if the text is no value of that type.
std::optional<Value> partition_value(const std::optional<std::string>& text, DataType type,
                                     absl::TimeZone zone);
// Whether the text can be had back from its value: `007` is no integer.
bool is_spelt_as(const std::string& text, DataType type, absl::TimeZone zone);
// The first type that they are all spelt as.
DataType infer_partition_type(std::span<const std::string> texts, absl::TimeZone zone);

}  // namespace graft::files

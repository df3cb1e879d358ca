#include "graft/files/write/write_layout.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "graft/files/paths.h"
#include "graft/trees/error.h"

namespace graft::files {
namespace {

bool is_dynamic(const WriteRequest& request) {
  const auto mode = request.options.text("partitionOverwriteMode");
  if (!mode) return request.dynamic;
  if (absl::EqualsIgnoreCase(*mode, "dynamic")) return true;
  if (absl::EqualsIgnoreCase(*mode, "static")) return false;
  throw Error("INVALID_OPTIONS", "The option `partitionOverwriteMode` must be static or dynamic.");
}

size_t key_column(const Schema& schema, const std::string& key) {
  const auto field = std::ranges::find(schema, key, &Field::name);
  if (field == schema.end() || key.empty()) {
    throw Error("PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA",
                fmt::format("The rows have no column `{}` to be partitioned by.", key));
  }
  if (field->type.is_nested()) {
    throw Error("INVALID_PARTITION_COLUMN_DATA_TYPE",
                fmt::format("Cannot partition by `{}`, which is {}.", key, to_sql(field->type)));
  }
  return field - schema.begin();
}

// An overwrite would also replace the files that these leave out, and new files might not be read.
void refuse_file_choices(const Options& options) {
  for (const std::string_view option : {"pathGlobFilter", "basePath"}) {
    if (!options.text(option)) continue;
    throw Error("INVALID_OPTIONS",
                fmt::format("Cannot write to a table with the option `{}`.", option));
  }
}

}  // namespace

WriteLayout::WriteLayout(const WriteRequest& request, std::string_view source,
                         absl::TimeZone time_zone)
    : path(whole_path(request.options.required("path", source))),
      mode(request.mode),
      dynamic(is_dynamic(request) && !request.partition_by.empty()),
      parts(request.parts),
      zone(time_zone),
      keys(request.partition_by) {
  refuse_file_choices(request.options);
  // As in Spark, zero or less is no limit.
  const int64_t limit = request.options.integer("maxRecordsPerFile").value_or(0);
  if (limit > 0) max_file_rows = limit;

  for (const std::string& key : keys) {
    key_columns.push_back(key_column(request.schema, key));
    key_types.push_back(request.schema[key_columns.back()].type);
  }
  for (size_t i = 0; i < request.schema.size(); ++i) {
    if (std::ranges::count(key_columns, i) != 0) continue;
    data_columns.push_back(i);
    data_schema.push_back(request.schema[i]);
  }
  if (data_schema.empty() && !keys.empty()) {
    throw Error("ALL_PARTITION_COLUMNS_NOT_ALLOWED",
                "Cannot partition by every column: the files would have none.");
  }
  if (request.fixed_partition.size() > keys.size()) {
    throw internal_error("A write fixes more partition columns than it has.");
  }
  fixed_partition = respelt(partition_for(request.fixed_partition));
}

Partition WriteLayout::partition_for(std::span<const Value> values) const {
  Partition partition;
  for (size_t level = 0; level < values.size(); ++level) {
    partition.push_back({keys[level], partition_text(values[level], zone)});
  }
  return partition;
}

Partition WriteLayout::respelt(Partition partition) const {
  for (size_t level = 0; level < partition.size(); ++level) {
    auto& [key, text] = partition[level];
    key = keys[level];
    if (const auto value = partition_value(text, key_types[level], zone)) {
      text = partition_text(*value, zone);
    }
  }
  return partition;
}

bool WriteLayout::is_in_fixed_partition(const Partition& partition) const {
  return std::ranges::mismatch(fixed_partition, partition).in1 == fixed_partition.end();
}

}  // namespace graft::files

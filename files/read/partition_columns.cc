#include "graft/files/read/partition_columns.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/expressions/attribute.h"
#include "graft/trees/error.h"
#include "graft/trees/walk.h"

namespace graft::files {
namespace {

std::vector<std::string> distinct_texts(std::span<const Listed> files, size_t level) {
  std::vector<std::string> texts;
  for (const Listed& file : files) {
    if (const auto& text = file.partition[level].value) texts.push_back(*text);
  }
  std::ranges::sort(texts);
  texts.erase(std::ranges::unique(texts).begin(), texts.end());
  return texts;
}

std::vector<std::string> common_keys(std::span<const Listed> files) {
  if (files.empty()) return {};
  std::vector<std::string> keys = keys_of(files[0].partition);
  for (const Listed& file : files) {
    if (has_keys(file.partition, keys)) continue;
    throw Error(
        "CONFLICTING_PARTITION_COLUMN_NAMES",
        fmt::format("{} is {}, but {} is {}.", files[0].info.path, describe_partitioning(keys),
                    file.info.path, describe_partitioning(keys_of(file.partition))));
  }
  return keys;
}

}  // namespace

PartitionColumns::PartitionColumns(std::span<const Listed> files, const Schema& declared,
                                   absl::TimeZone zone)
    : keys_(common_keys(files)), zone_(zone) {
  for (size_t level = 0; level < keys_.size(); ++level) {
    const std::string& key = keys_[level];
    const auto is_named = [&](const Field& field) {
      return absl::EqualsIgnoreCase(field.name, key);
    };
    if (std::ranges::any_of(schema_, is_named)) {
      throw Error("COLUMN_ALREADY_EXISTS",
                  fmt::format("{} is in two folders with the key `{}`.", files[0].info.path, key));
    }
    const auto texts = distinct_texts(files, level);
    const auto field = std::ranges::find_if(declared, is_named);
    inferred_.push_back(field == declared.end());
    schema_.push_back(inferred_.back() ? Field{key, infer_partition_type(texts, zone)} : *field);

    ColumnStatistics& figures = statistics_.emplace_back();
    figures.distinct = static_cast<double>(std::max<size_t>(texts.size(), 1));
    for (const Listed& file : files) {
      const Value value = value_of(file, level);
      if (value.is_null()) continue;
      if (!figures.min || compare(value, *figures.min) < 0) figures.min = value;
      if (!figures.max || compare(value, *figures.max) > 0) figures.max = value;
    }
  }
}

void PartitionColumns::check(std::span<const Listed> files) const {
  for (const Listed& file : files) {
    if (has_keys(file.partition, keys_)) continue;
    throw Error(
        "CONFLICTING_PARTITION_COLUMN_NAMES",
        fmt::format("{} is {}, but its table was {} when it was opened.", file.info.path,
                    describe_partitioning(keys_of(file.partition)), describe_partitioning(keys_)));
  }
}

bool PartitionColumns::settles(const Listed& folder, size_t levels) const {
  if (folder.partition.size() < levels) return false;
  for (size_t level = 0; level < levels; ++level) {
    const auto& [key, text] = folder.partition[level];
    // Only its files tell NULL from the empty string. And a folder with no files is no error.
    if (!text || !absl::EqualsIgnoreCase(key, keys_[level])) return false;
    if (!parse(text, level)) return false;
  }
  return true;
}

std::optional<Value> PartitionColumns::parse(const std::optional<std::string>& text,
                                             size_t level) const {
  const DataType type = schema_[level].type;
  if (text && inferred_[level] && !is_spelt_as(*text, type, zone_)) return std::nullopt;
  return partition_value(text, type, zone_);
}

Value PartitionColumns::value_of(const Listed& entry, size_t level) const {
  const auto& text = entry.partition[level].value;
  if (auto value = parse(text, level)) return *std::move(value);
  const Field& column = schema_[level];
  throw Error("INVALID_PARTITION_VALUE",
              fmt::format("{} has '{}' for the partition column `{}`, which {} {}.",
                          entry.info.path, text.value_or(""), column.name,
                          inferred_[level] ? "when the table was opened was found to be" : "is",
                          to_sql(column.type)));
}

Batch PartitionColumns::values(std::span<const Listed> entries, size_t levels) const {
  Batch batch{.size = entries.size()};
  for (size_t level = 0; level < levels; ++level) {
    ColumnBuilder column(schema_[level].type);
    for (const Listed& entry : entries) column.append(value_of(entry, level));
    batch.columns.push_back(column.finish());
  }
  return batch;
}

PartitionFilter::PartitionFilter(const PartitionColumns& columns, const Expr& condition,
                                 Context& context)
    : columns_(columns), condition_(condition, context) {
  for (const auto& column : collect(condition, InputColumn)) {
    levels_ = std::max<size_t>(levels_, column->index + 1);
  }
}

void PartitionFilter::prune(std::vector<Listed>& entries) const {
  std::vector<Listed> tested;
  for (Listed& entry : std::exchange(entries, {})) {
    const bool is_known = !entry.info.is_folder || columns_.settles(entry, levels_);
    (is_known ? tested : entries).push_back(std::move(entry));
  }
  RowBuffer buffer;
  for (std::span<Listed> rest = tested; !rest.empty();) {
    const size_t count = std::min(rest.size(), batch_capacity);
    const Selection kept = condition_.select(columns_.values(rest.first(count), levels_),
                                             Selection::all(count), buffer.rows);
    for (size_t i = 0; i < kept.size; ++i) entries.push_back(std::move(rest[kept[i]]));
    rest = rest.subspan(count);
  }
}

}  // namespace graft::files

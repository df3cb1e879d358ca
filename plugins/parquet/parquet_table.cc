#include "graft/plugins/parquet/parquet_table.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>

namespace graft::parquet_source {
namespace {

// Finds a field by its exact name, or else by its name in any letter case.
class FieldIndex {
 public:
  explicit FieldIndex(const Schema& schema) {
    for (size_t i = 0; i < schema.size(); ++i) {
      exact_.emplace(schema[i].name, i);
      folded_.emplace(absl::AsciiStrToLower(schema[i].name), i);
    }
  }
  std::optional<size_t> find(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = folded_.find(absl::AsciiStrToLower(name));
    return found == folded_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  absl::flat_hash_map<std::string, size_t> exact_;
  absl::flat_hash_map<std::string, size_t> folded_;
};

void check_type(const Field& wanted, const Field& stored, const std::string& path) {
  if (!stored.type) {
    throw Error("PARQUET_TYPE_ILLEGAL",
                fmt::format("The column `{}` of {} has a type that SQL lacks. To read the others, "
                            "list them: CREATE TEMPORARY VIEW v (...) USING parquet.",
                            stored.name, path));
  }
  if (stored.type == wanted.type) return;
  throw Error("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
              fmt::format("The column `{}` is {} in {}, but {} in the table.", stored.name,
                          to_sql(stored.type), path, to_sql(wanted.type)));
}

}  // namespace

ParquetTable::ParquetTable(const LocalFiles& files, Schema schema) : schema_(std::move(schema)) {
  for (const LocalFile& file : files) members_.push_back({ParquetFile(file)});
  if (schema_.empty()) merge_schemas();
  for (size_t m = 0; m < members_.size(); ++m) {
    auto& [file, places] = members_[m];
    const FieldIndex index(file.schema());
    for (const Field& field : schema_) {
      auto& place = places.emplace_back(index.find(field.name));
      // A writer that infers types gives this one to a column that has no values in its file.
      if (place && file.schema()[*place].type.is(TypeId::null)) place.reset();
      if (place) check_type(field, file.schema()[*place], file.path());
    }
    for (int row_group = 0; row_group < file.row_groups(); ++row_group) {
      partitions_.push_back({m, row_group});
      rows_ += static_cast<double>(file.rows(row_group));
    }
  }
  summaries_ = std::make_unique<Summary[]>(schema_.size());
}

void ParquetTable::merge_schemas() {
  schema_ = members_[0].file.schema();
  if (std::ranges::all_of(members_, [&](const Member& m) { return m.file.schema() == schema_; })) {
    return;
  }
  for (const Member& member : members_) {
    const FieldIndex known(schema_);
    for (const Field& field : member.file.schema()) {
      const auto place = known.find(field.name);
      if (!place) {
        schema_.push_back(field);
      } else if (schema_[*place].type.is(TypeId::null)) {
        schema_[*place].type = field.type;
      }
    }
  }
  for (Field& field : schema_) field.nullable = true;
}

const ParquetTable::Summary& ParquetTable::summary(uint32_t column) const {
  Summary& summary = summaries_[column];
  std::call_once(summary.once, [&] {
    std::vector<ColumnRange> ranges;
    ColumnStatistics all;
    for (const auto& [member, row_group] : partitions_) {
      const auto& [file, places] = members_[member];
      const auto place = places[column];
      const ColumnRange& range = ranges.emplace_back(place ? file.range(row_group, *place)
                                                           : ColumnRange{.may_have_values = false});
      if (range.min && (!all.min || compare(*range.min, *all.min) < 0)) all.min = range.min;
      if (range.max && (!all.max || compare(*range.max, *all.max) > 0)) all.max = range.max;
    }
    if (std::ranges::none_of(ranges, &ColumnRange::may_have_nulls)) all.nulls = 0;
    // The range of an integer says more, and a sorted one's first row group would mislead.
    const auto place = members_[0].places[column];
    if (place && schema_[column].type.storage() == Storage::string) {
      all.distinct = members_[0].file.few_distinct(*place);
    }
    summary.ranges = std::move(ranges);
    summary.statistics = std::move(all);
  });
  return summary;
}

std::vector<size_t> ParquetTable::partitions(const Exprs& filters) const {
  std::vector<size_t> kept;
  for (size_t i = 0; i < partitions_.size(); ++i) {
    const auto range_of = [&](uint32_t column) { return summary(column).ranges[i]; };
    if (std::ranges::all_of(filters, [&](const Expr& f) { return may_match(f, range_of); })) {
      kept.push_back(i);
    }
  }
  return kept;
}

void ParquetTable::read(size_t partition, const Ordinals& columns, Scanner::Emit emit) const {
  const auto& [member, row_group] = partitions_[partition];
  const auto& [file, places] = members_[member];
  std::vector<size_t> stored;
  for (const uint32_t column : columns) {
    if (const auto place = places[column]) stored.push_back(*place);
  }
  std::ranges::sort(stored);
  stored.erase(std::ranges::unique(stored).begin(), stored.end());

  file.read(row_group, stored, [&](const Batch& read) {
    Batch batch{{}, read.size};
    for (const uint32_t column : columns) {
      const auto place = places[column];
      batch.columns.push_back(
          place ? read.columns[std::ranges::lower_bound(stored, *place) - stored.begin()]
                : repeat(Value::null(schema_[column].type), read.size));
    }
    return emit(batch);
  });
}

}  // namespace graft::parquet_source

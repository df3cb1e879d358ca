#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "graft/algebra/interfaces/writer.h"
#include "graft/session/frame/reader.h"

namespace graft {

// Every write is all or nothing, and by default refuses to touch data that exists.
//
//   sales.write().mode(SaveMode::overwrite).partition_by("day").parquet("sales");
class DataFrameWriter : public SourceChoice<DataFrameWriter> {
 public:
  explicit DataFrameWriter(DataFrame rows) : rows_(std::move(rows)) {}

  DataFrameWriter& mode(SaveMode mode) {
    mode_ = mode;
    return *this;
  }
  DataFrameWriter& partition_by(ColumnNames columns) {
    partition_by_ = std::move(columns);
    return *this;
  }
  DataFrameWriter& partition_by(const std::convertible_to<std::string> auto&... columns) {
    return partition_by(ColumnNames{columns...});
  }

  // The default format is Parquet.
  void save(const std::string& path = {}) const;
  void parquet(const std::string& path) { format("parquet").save(path); }
  void csv(const std::string& path) { format("csv").save(path); }
  void json(const std::string& path) { format("json").save(path); }
  void avro(const std::string& path) { format("avro").save(path); }
  void text(const std::string& path) { format("text").save(path); }

  // Creates the table or, as the mode says, replaces it or appends to it by name. To append,
  // a format, an option or a partitioning that is given must be the table's.
  void save_as_table(std::string_view name) const;
  // INSERT, by position. It appends unless the mode is `overwrite`.
  void insert_into(std::string_view name) const;

 private:
  DataFrame rows_;
  SaveMode mode_ = SaveMode::error_if_exists;
  ColumnNames partition_by_;
};

}  // namespace graft

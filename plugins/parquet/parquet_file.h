#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/source.h"
#include "graft/files/snapshot.h"

namespace parquet {
class FileMetaData;
}

namespace graft::parquet_source {

// One file, known by its footer. Threads share it. Columns go by their place in schema().
class ParquetFile {
 public:
  explicit ParquetFile(const LocalFile& file);

  const std::string& path() const { return path_; }
  // A column that has no type in Spark has a false one here.
  const Schema& schema() const { return schema_; }
  int row_groups() const;
  int64_t rows(int row_group) const;

  ColumnRange range(int row_group, size_t column) const;
  // The size of the first row group's dictionary, if the values repeat enough for that to be about
  // all that the column has.
  std::optional<double> few_distinct(size_t column) const;

  // Reads different columns.
  void read(int row_group, std::span<const size_t> columns, Scanner::Emit emit) const;

 private:
  bool is_dictionary_coded(int row_group, size_t column) const;
  void check_rows(int row_group, int64_t found) const;

  std::string path_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  Schema schema_;
  std::vector<std::vector<int>> leaves_;  // of each column
};

}  // namespace graft::parquet_source

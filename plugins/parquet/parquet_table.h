#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "graft/plugins/parquet/parquet_file.h"

namespace graft::parquet_source {

// The files at one path, read as one table: a partition for each row group. Columns are matched by
// name, and one that a file lacks is NULL there.
class ParquetTable {
 public:
  // An empty `schema` means all the columns of all the files.
  ParquetTable(const LocalFiles& files, Schema schema);

  const Schema& schema() const { return schema_; }
  double rows() const { return rows_; }
  ColumnStatistics statistics(uint32_t column) const { return summary(column).statistics; }

  // The partitions that the filters do not rule out.
  std::vector<size_t> partitions(const Exprs& filters) const;
  void read(size_t partition, const Ordinals& columns, Scanner::Emit emit) const;

 private:
  struct Member {
    ParquetFile file;
    std::vector<std::optional<size_t>> places{};  // of the table's columns in the file
  };
  struct Partition {
    size_t member;
    int row_group;
  };
  // Read from the footers when first asked for.
  struct Summary {
    std::once_flag once;
    std::vector<ColumnRange> ranges;  // of each partition
    ColumnStatistics statistics;
  };

  void merge_schemas();
  const Summary& summary(uint32_t column) const;

  Schema schema_;
  std::vector<Member> members_;
  std::vector<Partition> partitions_;
  double rows_ = 0;
  std::unique_ptr<Summary[]> summaries_;
};

}  // namespace graft::parquet_source

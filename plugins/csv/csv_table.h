#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graft/plugins/csv/csv_options.h"
#include "graft/plugins/csv/spelling.h"

namespace graft::csv {

struct CsvColumn {
  Field field;
  size_t cell;                         // its place in a record
  std::optional<Spelling> spelling{};  // without one, cells are read as CAST would
};
using CsvColumns = std::vector<CsvColumn>;

// The files at one path, read as one table. One pass over them checks the records, cuts them into
// partitions, and finds the columns' types from every row.
class CsvTable {
 public:
  // `columns` is empty if they are yet to be found.
  CsvTable(const LocalFiles& files, CsvOptions options, CsvColumns columns);

  const CsvColumns& columns() const { return columns_; }
  const std::vector<std::string>& header() const { return header_; }
  size_t rows() const { return rows_; }
  size_t partitions() const { return partitions_.size(); }
  void read(size_t partition, const Ordinals& columns, Scanner::Emit emit) const;

 private:
  struct Member {
    TextFile file;
    Dialect dialect;
  };
  struct Partition {
    size_t member;
    size_t start;
    size_t rows;
  };

  void add(const LocalFile& file);
  void check_header(const Cells& cells, const TextFile& file, size_t offset);
  void name_columns();
  bool is_null(std::string_view cell) const { return cell.empty() || cell == options_.null_text; }

  CsvOptions options_;
  CsvColumns columns_;
  std::vector<std::string> header_;
  size_t width_ = 0;
  std::vector<SpellingGuess> guesses_;
  std::vector<Member> members_;
  std::vector<Partition> partitions_;
  size_t rows_ = 0;
};

}  // namespace graft::csv

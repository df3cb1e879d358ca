#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/source.h"
#include "graft/plugins/csv/reading/csv_file.h"

namespace graft::csv {

struct CsvColumn {
  std::string name;
  Spelling spelling;
  std::optional<size_t> cell;  // its place in a record; none if it takes malformed records whole
};
using CsvColumns = std::vector<CsvColumn>;

// Gives some of the columns of the records in a range.
void read_part(const CsvFile& file, TextRange range, const CsvColumns& columns,
               const Ordinals& wanted, const ReadOptions& options, Scanner::Emit emit);

}  // namespace graft::csv

#pragma once

#include <absl/functional/function_ref.h>

#include <string>
#include <vector>

#include "graft/session/text/cell_text.h"
#include "graft/tools/cli/output.h"

namespace graft::cli {

struct Row {
  const std::vector<Column>& columns;  // plain
  size_t index;                        // in them
  bool is_first;                       // of the result
  CellText& cell;
};

using AppendRow = absl::FunctionRef<void(std::string& text, const Row& row)>;

// Writes the rows in order. For a large result, several threads call `append` at once.
void write_rows(const Result& result, Output& out, AppendRow append);

}  // namespace graft::cli

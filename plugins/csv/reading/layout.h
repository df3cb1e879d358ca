#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graft/files/text_file.h"
#include "graft/plugins/csv/reading/read_options.h"

namespace graft::csv {

// Where a file's table is, and how it is written.
struct Layout {
  Dialect dialect;
  std::string line_end{};  // at which the file can be cut
  size_t width = 0;        // 0 if it has no records
  std::optional<std::vector<std::string>> header{};
  uint64_t header_offset = 0;
  uint64_t start = 0;  // of the data
};

// `has_header` overrides the options, and detection.
Layout read_layout(const TextFile& file, const ReadOptions& options,
                   std::optional<bool> has_header = {});

// Throws if a file's last record looks like totals, unless the options speak of the header.
void refuse_totals(const TextFile& file, const Layout& layout, const ReadOptions& options,
                   std::string_view record, uint64_t offset);

Error malformed(const TextFile& file, uint64_t offset, std::string_view cause);
Error malformed(const TextFile& file, const FlawedRecord& record, const Dialect& dialect,
                size_t width);

}  // namespace graft::csv

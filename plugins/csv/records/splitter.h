#pragma once

// The syntax of a record, a byte at a time. structure.h is a short cut for the usual records.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "graft/algebra/data/memory.h"
#include "graft/plugins/csv/records/dialect.h"

namespace graft::csv {

// Cells as they are written, with their quotes.
using RawCells = std::vector<std::string_view>;

enum class Flaw : uint8_t { none, unclosed_quote, text_after_quote, wrong_width, too_long };

struct Split {
  size_t next = 0;  // past the line end
  Flaw flaw = Flaw::none;
  size_t flaw_at = 0;
};

class Splitter {
 public:
  explicit Splitter(Dialect dialect);

  const Dialect& dialect() const { return dialect_; }

  // The record that starts `at`, or nothing if it may go on in text that is yet to come. A comment
  // has no cells. A record with a flaw ends with its line, so that it swallows no others.
  std::optional<Split> split(std::string_view text, size_t at, bool is_last, RawCells& cells) const;

  // Whether a line, without its end, is no record.
  bool is_blank(std::string_view line) const {
    for (const char c : line) {
      if (!blanks_[static_cast<uint8_t>(c)]) return false;
    }
    return line.empty() || has_only_empty_quotes(line);
  }

  // What a cell says, in `arena` if it had escapes. An empty one has a null data(), unless it is in
  // quotes. One with a flaw stays as it is written.
  std::string_view text_of(std::string_view raw, Arena& arena) const;

 private:
  bool has_only_empty_quotes(std::string_view line) const;
  bool is_escape(std::string_view text, size_t at) const;
  size_t closing_quote(std::string_view text, size_t opening) const;
  size_t skip_spaces(std::string_view text, size_t at) const;
  size_t line_end_size(std::string_view rest) const;
  size_t cell_end(std::string_view text, size_t at) const;
  size_t line_end(std::string_view text, size_t at) const;

  Dialect dialect_;
  std::array<bool, 256> may_end_cell_{};
  std::array<bool, 256> blanks_{};
};

}  // namespace graft::csv

// Cells are formatted twice, to measure and to print, so that the text of a large result is never
// held.

#include "graft/session/text/table_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <algorithm>
#include <string>
#include <vector>

#include "graft/session/error_text.h"
#include "graft/session/text/cell_text.h"

namespace graft {
namespace {

// A wider cell sticks out, so that it does not pad every other row.
constexpr size_t max_width = 500;

struct Line {
  std::string_view text;
  size_t width;
};

// Takes the first line off a cell. Control characters are escaped in `scratch`, so that data cannot
// command the terminal.
Line take_line(std::string_view& cell, std::string& scratch) {
  if (std::ranges::all_of(cell, absl::ascii_isprint)) {
    const std::string_view text = std::exchange(cell, {});
    return {text, text.size()};
  }
  const std::string_view line = cell.substr(0, cell.find('\n'));
  cell.remove_prefix(std::min(line.size() + 1, cell.size()));
  scratch.clear();
  for (const char& c : line) {
    scratch += absl::ascii_iscntrl(c) ? absl::CHexEscape({&c, 1}) : std::string(1, c);
  }
  return {scratch, display_width(scratch)};
}

class Table {
 public:
  using Cells = std::vector<std::string_view>;

  explicit Table(const Schema& schema) : schema_(schema), widths_(schema.size()) {}

  void measure(Cells& cells) {
    for (size_t i = 0; i < cells.size(); ++i) {
      while (!cells[i].empty()) {
        widths_[i] = std::clamp(take_line(cells[i], scratch_).width, widths_[i], max_width);
      }
    }
  }

  void append_rule(std::string& out) const {
    for (const size_t width : widths_) out.append("+").append(width + 2, '-');
    out += "+\n";
  }

  void append_row(Cells& cells, std::string& out) {
    do {
      for (size_t i = 0; i < cells.size(); ++i) {
        const Line line = take_line(cells[i], scratch_);
        const size_t padding = widths_[i] - std::min(line.width, widths_[i]);
        const size_t before = schema_[i].type.is_numeric() ? padding : 0;
        out.append("|").append(before + 1, ' ').append(line.text).append(padding - before + 1, ' ');
      }
      out += "|\n";
    } while (!std::ranges::all_of(cells, &std::string_view::empty));
  }

 private:
  const Schema& schema_;
  std::vector<size_t> widths_;
  std::string scratch_;
};

}  // namespace

void append_table(const Result& result, std::string& out, absl::FunctionRef<void()> after_row) {
  Table table(result.schema);
  Table::Cells cells(result.schema.size());
  std::vector texts(cells.size(), CellText(result.time_zone));
  const auto header = [&]() -> Table::Cells& {
    std::ranges::transform(result.schema, cells.begin(), &Field::name);
    return cells;
  };
  const auto cells_of = [&](const std::vector<Column>& columns, size_t row) -> Table::Cells& {
    for (size_t i = 0; i < cells.size(); ++i) {
      cells[i] = columns[i]->is_null(row) ? "NULL" : texts[i](columns[i], row);
    }
    return cells;
  };

  table.measure(header());
  for_each_row(result,
               [&](const auto& columns, size_t row) { table.measure(cells_of(columns, row)); });

  table.append_rule(out);
  table.append_row(header(), out);
  table.append_rule(out);
  for_each_row(result, [&](const auto& columns, size_t row) {
    table.append_row(cells_of(columns, row), out);
    after_row();
  });
  if (result.row_count() > 0) table.append_rule(out);
}

}  // namespace graft

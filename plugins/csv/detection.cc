#include "graft/plugins/csv/detection.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "graft/plugins/csv/spelling.h"

namespace graft::csv {
namespace {

constexpr size_t sampled_records = 200;

struct Record {
  size_t start;
  std::vector<std::string> cells;

  size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
};

// It ends early at a record that this dialect cannot read.
struct Sample {
  std::vector<Record> records;
  bool readable = true;
  size_t width = 0;    // the most common number of cells
  size_t regular = 0;  // the records that have it

  Sample(const TextFile& file, const Dialect& dialect, size_t start) {
    RecordReader reader(file, dialect, start);
    std::map<size_t, size_t> widths;
    try {
      for (Cells cells; records.size() < sampled_records && reader.next(cells);) {
        records.push_back({reader.record_start(), {cells.begin(), cells.end()}});
        if (std::pair(++widths[cells.size()], cells.size()) > std::pair(regular, width)) {
          width = cells.size();
          regular = widths[width];
        }
      }
    } catch (const Error&) {
      readable = false;
    }
  }
};

// Excel reads a first line such as `sep=;`.
bool names_its_separator(std::string_view text) {
  return text.starts_with("sep=") && text.size() > 5 && (text[5] == '\r' || text[5] == '\n');
}

// Whether most records have a space after each separator, as in `a, b, c`.
bool is_padded(const Sample& sample) {
  const auto pads = [](const Record& record) {
    return record.cells.size() > 1 &&
           std::all_of(record.cells.begin() + 1, record.cells.end(),
                       [](const std::string& cell) { return cell.starts_with(' '); });
  };
  return std::ranges::count_if(sample.records, pads) * 2 > std::ssize(sample.records);
}

bool is_typed(std::string_view cell, const Dialect& dialect) {
  SpellingGuess guess;
  guess.see(cell);
  return guess.best(dialect.separator) != Spelling::text;
}

// What the records after the first have in one column.
SpellingGuess guess_below_first(const Sample& sample, size_t column) {
  SpellingGuess guess;
  for (const Record& record : std::span(sample.records).subspan(1)) {
    if (column < record.cells.size()) guess.see(record.cells[column]);
  }
  return guess;
}

Error doubtful_row(const TextFile& file, size_t start, std::string_view what) {
  return file.error_at(start,
                       fmt::format("this looks like a row of {}. Remove it or, if it is data, "
                                   "read the file with USING csv OPTIONS (...)",
                                   what));
}

}  // namespace

Dialect detect_dialect(const TextFile& file) {
  const std::string_view text = file.text();
  const bool named = names_its_separator(text);
  Dialect best{.skip_blank_records = true};
  std::tuple<bool, size_t, bool> best_score{};
  // Commas come last: they also turn up in numbers and in prose.
  for (const char separator : named ? text.substr(4, 1) : "\t;|,") {
    for (const char escape : {'"', '\\'}) {
      Dialect dialect{.separator = separator, .escape = escape, .skip_blank_records = true};
      dialect.trim_leading = dialect.trim_trailing = is_padded(Sample(file, dialect, 0));
      const Sample sample(file, dialect, 0);
      const std::tuple score(sample.width > 1, sample.regular, sample.readable);
      if (score > best_score) std::tie(best, best_score) = std::pair(dialect, score);
    }
  }
  return best;
}

size_t detect_start(const TextFile& file, const Dialect& dialect) {
  const size_t first = names_its_separator(file.text()) ? 5 : 0;
  const Sample sample(file, dialect, first);
  size_t fullest = 0;
  for (const Record& record : sample.records) fullest = std::max(fullest, record.filled());
  // A spreadsheet pads a title with separators to the table's width.
  const auto is_title = [&](const Record& record) {
    if (record.cells.size() != sample.width) return record.filled() < sample.width;
    return record.filled() < fullest && record.filled() <= std::max<size_t>(1, fullest / 2) &&
           !record.cells[0].empty();
  };
  const auto header = std::ranges::find_if_not(sample.records, is_title);
  // Above anything but a header, short records may be data.
  const bool found = header != sample.records.end() && detect_header(file, dialect, header->start);
  return found ? header->start : first;
}

bool detect_header(const TextFile& file, const Dialect& dialect, size_t start) {
  const Sample sample(file, dialect, start);
  if (sample.records.empty()) return true;
  const auto& first = sample.records[0].cells;
  bool has_typed_cell = false;
  for (size_t column = 0; column < first.size(); ++column) {
    SpellingGuess guess = guess_below_first(sample, column);
    const bool typed_below = guess.best(dialect.separator) != Spelling::text;
    guess.see(first[column]);
    const bool typed = guess.best(dialect.separator) != Spelling::text;
    if (typed_below && !typed) return true;
    has_typed_cell |= typed && !first[column].empty();
  }
  return !has_typed_cell;
}

void refuse_units_row(const TextFile& file, const Dialect& dialect, size_t start) {
  const Sample sample(file, dialect, start);
  if (sample.records.size() < 3 || sample.width < 2) return;
  const Record& first = sample.records[0];
  for (size_t column = 0; column < first.cells.size(); ++column) {
    const std::string& cell = first.cells[column];
    if (cell.empty()) continue;
    const bool typed_below =
        guess_below_first(sample, column).best(dialect.separator) != Spelling::text;
    if (!typed_below || absl::ascii_isdigit(cell[0]) || is_typed(cell, dialect)) return;
  }
  throw doubtful_row(file, first.start, "units");
}

void refuse_total_row(const TextFile& file, const Dialect& dialect, size_t start) {
  static constexpr std::string_view labels[] = {"total", "totals", "total:", "grand total", "sum"};
  RecordReader reader(file, dialect, start);
  Cells cells;
  reader.next(cells);
  std::erase(cells, "");
  if (cells.size() < 2) return;
  const std::string label = absl::AsciiStrToLower(absl::StripAsciiWhitespace(cells[0]));
  const auto has_digit = [](std::string_view cell) {
    return std::ranges::any_of(cell, absl::ascii_isdigit);
  };
  if (std::ranges::count(labels, label) != 0 &&
      std::all_of(cells.begin() + 1, cells.end(), has_digit)) {
    throw doubtful_row(file, start, "totals");
  }
}

}  // namespace graft::csv

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <optional>
#include <ranges>

#include "graft/algebra/data/text.h"
#include "graft/plugins/csv/reading/detection.h"

namespace graft::csv {
namespace {

// Enough to tell what a column holds.
constexpr size_t records_compared = 24;

bool is_any_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return absl::EqualsIgnoreCase(cell, word); });
}

bool stands_for_nothing(std::string_view cell) {
  return is_any_of(cell, {"", "NA", "N/A", "#N/A", "NULL", "None", "\\N", "-", "?"});
}

bool is_year(std::optional<int64_t> number) { return number >= 1800 && number <= 2100; }

// One record of a sample, beside those below it.
class Comparison {
 public:
  Comparison(const Sample& sample, size_t record, const ReadOptions& options)
      : sample_(sample),
        record_(sample.records[record]),
        below_(std::span(sample.records).subspan(record + 1)),
        options_(options) {
    below_ = below_.first(std::min(below_.size(), records_compared));
  }

  size_t width() const { return record_.raw.size(); }
  size_t count_below() const { return below_.size(); }
  std::string_view cell(size_t column) const { return sample_.text(record_, column); }

  bool is_typed(size_t column) const {
    SpellingGuess guess = options_.new_guess();
    guess.see(cell(column), options_.reader);
    return guess.saw_any() && !guess.is_text();
  }
  // Such as 007, which is text but no name.
  bool is_code(size_t column) const {
    return !cell(column).empty() && std::ranges::all_of(cell(column), absl::ascii_isdigit);
  }
  SpellingGuess guess_below(size_t column) const {
    SpellingGuess guess = options_.new_guess();
    for (const SampledRecord& record : below_) {
      const std::string_view text = sample_.text(record, column);
      if (!stands_for_nothing(text)) guess.see(text, options_.reader);
    }
    return guess;
  }
  // Whether the column holds numbers, dates or Booleans, but for this record.
  bool stands_out(size_t column) const {
    SpellingGuess guess = guess_below(column);
    if (!guess.saw_any() || guess.is_text() || stands_for_nothing(cell(column))) return false;
    guess.see(cell(column), options_.reader);
    return guess.is_text() && !is_code(column);
  }
  bool has_cell_that(bool (Comparison::*test)(size_t) const) const {
    return std::ranges::any_of(std::views::iota(size_t{0}, width()),
                               [&](size_t column) { return (this->*test)(column); });
  }
  bool has_year_below(size_t column) const {
    return std::ranges::any_of(below_, [&](const SampledRecord& record) {
      return is_year(parse_integer(sample_.text(record, column)));
    });
  }

 private:
  const Sample& sample_;
  const SampledRecord& record_;
  std::span<const SampledRecord> below_;
  const ReadOptions& options_;
};

// Columns are also named by years, or are numbered. With `has_name`, another cell stands out.
Verdict judge_numbers(const Comparison& first, std::span<const size_t> columns, bool has_name) {
  const Verdict no_names = has_name ? Verdict::unclear : Verdict::data;
  std::vector<int64_t> numbers;
  for (const size_t column : columns) {
    const auto number = parse_integer(first.cell(column));
    if (!number || *number < 0) return no_names;
    numbers.push_back(*number);
  }
  const bool are_years = std::ranges::all_of(numbers, is_year);
  const auto step = numbers.size() > 1 ? numbers[1] - numbers[0] : 0;
  const auto strays = [&](int64_t a, int64_t b) { return b - a != step; };
  const bool is_series = step != 0 && std::ranges::adjacent_find(numbers, strays) == numbers.end();
  const bool has_fractions_below = std::ranges::all_of(columns, [&](size_t column) {
    return first.guess_below(column).best('.').type.is(TypeId::float64);
  });

  if (has_name) return are_years || is_series ? Verdict::header : Verdict::unclear;
  if (are_years) {
    const auto count =
        std::ranges::count_if(columns, [&](size_t column) { return first.has_year_below(column); });
    if (is_series && numbers.size() > 2) return Verdict::header;
    if (count == std::ssize(columns)) return Verdict::data;
    return is_series || has_fractions_below ? Verdict::header : Verdict::unclear;
  }
  if (step != 1 || !is_series || numbers[0] > 1) return Verdict::data;
  if (has_fractions_below && numbers.size() > 2) return Verdict::header;
  return numbers.size() > 5 && first.count_below() != 0 ? Verdict::unclear : Verdict::data;
}

// As a comment, or by an empty row below it.
bool is_set_off(const Sample& sample, size_t record) {
  return sample.text(sample.records[record], 0).starts_with('#') ||
         sample.records[record].split.next != sample.records[record + 1].start;
}

// As in `Sales, March 2024`.
bool is_prose(const SampledRecord& record) {
  return record.raw.size() > 1 && record.raw[1].starts_with(' ');
}

}  // namespace

size_t count_title_records(const Sample& sample, const ReadOptions& options) {
  size_t fullest = 0;
  for (const SampledRecord& record : sample.records) {
    if (record.raw.size() == sample.width) fullest = std::max(fullest, record.filled());
  }
  // A spreadsheet pads a title with separators to the table's width.
  const auto is_title = [&](const SampledRecord& record) {
    if (record.filled() >= fullest) return false;
    return record.raw.size() != sample.width ||
           (record.filled() <= std::max<size_t>(1, fullest / 2) && !sample.text(record, 0).empty());
  };
  const size_t count = std::ranges::find_if_not(sample.records, is_title) - sample.records.begin();
  // Above anything but a header, short records may be data.
  const bool found = count != 0 && count < sample.records.size() &&
                     judge_header(sample, count, options) != Verdict::data;
  return found ? count : 0;
}

bool may_be_no_title(const Sample& sample, size_t count, const Dialect& dialect,
                     const ReadOptions& options) {
  if (count == 0 || is_set_off(sample, count - 1)) return false;
  const SampledRecord& last = sample.records[count - 1];
  const Comparison header(sample, count, options);
  if (last.raw.size() == sample.width || header.has_cell_that(&Comparison::stands_out))
    return false;
  // The values of a single column may hold these without quotes.
  const bool may_be_text =
      !options.gives_separator() && (dialect.separator == ";" || dialect.separator == "|");
  return last.filled() > 1 || may_be_text || is_prose(sample.records[count]);
}

Verdict judge_header(const Sample& sample, size_t record, const ReadOptions& options) {
  const Comparison first(sample, record, options);
  std::vector<size_t> typed;
  size_t names = 0;
  for (size_t column = 0; column < first.width(); ++column) {
    if (first.stands_out(column)) {
      ++names;
    } else if (first.is_typed(column) || first.is_code(column)) {
      typed.push_back(column);
    }
  }
  // One word among numbers may be a first row with `unknown` in it.
  return typed.empty() || names > 1 ? Verdict::header : judge_numbers(first, typed, names != 0);
}

bool looks_like_units(const Sample& sample, size_t record, const ReadOptions& options) {
  if (sample.records.size() < record + 3 || sample.width < 2) return false;
  const Comparison first(sample, record, options);
  bool has_unit = false;
  for (size_t column = 0; column < first.width(); ++column) {
    const std::string_view cell = first.cell(column);
    if (cell.empty()) continue;
    const SpellingGuess below = first.guess_below(column);
    if (!below.saw_any() || below.is_text() || absl::ascii_isdigit(cell[0]) ||
        first.is_typed(column)) {
      return false;
    }
    has_unit |= cell == "-" || !stands_for_nothing(cell);
  }
  return has_unit;
}

std::optional<size_t> find_late_header(const Sample& sample, size_t header,
                                       const ReadOptions& options) {
  constexpr size_t most_title_records = 4;
  for (size_t record = header + 1;
       record <= header + most_title_records && record + 3 < sample.records.size(); ++record) {
    const Comparison candidate(sample, record, options);
    if (candidate.has_cell_that(&Comparison::is_typed)) break;
    const bool ends_title =
        sample.width == 1 || (is_set_off(sample, record - 1) && !is_set_off(sample, record)) ||
        (is_prose(sample.records[record - 1]) && !is_prose(sample.records[record]));
    if (ends_title && candidate.has_cell_that(&Comparison::stands_out)) return record;
  }
  return std::nullopt;
}

bool looks_like_totals(const Sample& sample, size_t record) {
  std::vector<std::string_view> cells;
  for (size_t column = 0; column < sample.records[record].raw.size(); ++column) {
    cells.push_back(sample.text(sample.records[record], column));
  }
  std::erase(cells, "");
  const auto has_digit = [](std::string_view cell) {
    return std::ranges::any_of(cell, absl::ascii_isdigit);
  };
  return cells.size() > 1 &&
         is_any_of(cells[0], {"total", "totals", "total:", "grand total", "sum"}) &&
         std::all_of(cells.begin() + 1, cells.end(), has_digit);
}

}  // namespace graft::csv

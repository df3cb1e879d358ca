#include "graft/plugins/csv/record_reader.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace graft::csv {
namespace {

// The lowest bit that is set lies in the first byte of `word` that equals `byte`.
uint64_t first_byte(uint64_t word, char byte) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t ones = 0x0101010101010101;
  word ^= ones * static_cast<uint8_t>(byte);
  return (word - ones) & ~word & ones << 7;
}

}  // namespace

RecordReader::RecordReader(const TextFile& file, const Dialect& dialect, size_t begin)
    : file_(&file), text_(file.text()), dialect_(dialect), at_(begin) {
  for (const char end : {dialect.separator, '\n', '\r'})
    ends_cell_[static_cast<uint8_t>(end)] = true;
}

RecordReader::RecordReader(const Dialect& dialect) : dialect_(dialect), at_(0) {
  ends_cell_[static_cast<uint8_t>(dialect.separator)] = true;
}

void RecordReader::split(std::string_view record, Cells& cells) {
  if (unescaped_.blocks().size() > 4) unescaped_ = {};
  text_ = record;
  at_ = 0;
  read_record(cells);
  for (std::string_view& cell : cells) {
    const bool is_quoted = cell.data() != record.end() && *cell.data() == dialect_.quote;
    if (cell.empty() && !is_quoted) cell = {};
  }
}

bool RecordReader::next(Cells& cells) {
  const auto is_blank = [](std::string_view cell) {
    return absl::StripAsciiWhitespace(cell).empty();
  };
  if (unescaped_.blocks().size() > 4) unescaped_ = {};
  while (true) {
    while (at_ < text_.size() && (text_[at_] == '\n' || text_[at_] == '\r')) ++at_;
    if (at_ == text_.size()) return false;
    if (text_[at_] == dialect_.comment) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      continue;
    }
    read_record(cells);
    // A lone `""` is how a NULL is written in a file of one column.
    const bool may_skip =
        cells.size() == 1 ? text_[record_start_] != dialect_.quote : dialect_.skip_blank_records;
    if (!may_skip || !std::ranges::all_of(cells, is_blank)) return true;
  }
}

void RecordReader::read_record(Cells& cells) {
  record_start_ = at_;
  cells.clear();
  while (true) {
    if (dialect_.trim_leading) skip_spaces();
    cells.push_back(at_ < text_.size() && text_[at_] == dialect_.quote ? read_quoted()
                                                                       : read_plain());
    if (at_ == text_.size() || text_[at_] != dialect_.separator) return;
    ++at_;
  }
}

void RecordReader::skip_spaces() {
  while (at_ < text_.size() && text_[at_] != dialect_.separator &&
         absl::ascii_isblank(text_[at_])) {
    ++at_;
  }
}

std::string_view RecordReader::read_plain() {
  size_t end = at_;
  // Eight bytes at a time, because a loop over a cell's bytes ends with a mispredicted branch.
  for (uint64_t word = 0; end + sizeof word <= text_.size(); end += sizeof word) {
    std::memcpy(&word, text_.data() + end, sizeof word);
    const uint64_t ends =
        first_byte(word, dialect_.separator) | first_byte(word, '\n') | first_byte(word, '\r');
    if (ends == 0) continue;
    end += std::countr_zero(ends) / 8;
    break;
  }
  while (end < text_.size() && !ends_cell_[static_cast<uint8_t>(text_[end])]) ++end;
  const std::string_view cell(text_.data() + at_, end - at_);
  at_ = end;
  return dialect_.trim_trailing ? absl::StripTrailingAsciiWhitespace(cell) : cell;
}

std::string_view RecordReader::read_quoted() {
  const auto is_special = [&](char c) {
    return (file_ && c == dialect_.quote) || c == dialect_.escape;
  };
  const auto is_escape = [&](std::string_view text, size_t at) {
    return is_special(text[at]) && at + 1 < text.size() &&
           (text[at + 1] == dialect_.quote || text[at + 1] == text[at]);
  };
  const size_t begin = ++at_;
  size_t escapes = 0;
  for (;; ++at_) {
    if (at_ >= text_.size()) {
      if (!file_) return text_.substr(begin);
      throw file_->error_at(begin, "a quote is never closed");
    }
    if (is_escape(text_, at_)) {
      ++escapes;
      ++at_;
    } else if (text_[at_] == dialect_.quote) {
      break;
    }
  }
  const std::string_view raw = text_.substr(begin, at_++ - begin);
  skip_spaces();
  if (at_ < text_.size() && !ends_cell_[static_cast<uint8_t>(text_[at_])]) {
    if (!file_) {
      read_plain();
      return text_.substr(begin - 1, at_ - begin + 1);
    }
    throw file_->error_at(at_,
                          "text follows a closing quote. Double the quotes inside a quoted value, "
                          "or set the option `escape`");
  }
  if (escapes == 0) return raw;
  char* cell = unescaped_.allocate(raw.size() - escapes);
  for (size_t from = 0, to = 0; from < raw.size(); ++from) {
    if (is_escape(raw, from)) ++from;
    cell[to++] = raw[from];
  }
  return {cell, raw.size() - escapes};
}

}  // namespace graft::csv

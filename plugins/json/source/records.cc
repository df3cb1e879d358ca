#include "graft/plugins/json/source/records.h"

#include <fmt/format.h>

#include <algorithm>

namespace graft::json {
namespace {

using In = Position::In;

// With its index, it stays in the processor's cache.
constexpr size_t block_size = 128 << 10;
constexpr auto npos = std::string_view::npos;
constexpr auto error_class = "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION";
constexpr std::string_view line_ends = "\r\n";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_object = "a record must be an object, in `{` and `}`";

// How far the text at `start` is indented. Absent if something else is before it on its line.
std::optional<size_t> indentation(std::string_view text, size_t start) {
  const size_t before = text.substr(0, start).find_last_not_of(" \t");
  if (before == npos || line_ends.find(text[before]) == npos) return std::nullopt;
  return start - before - 1;
}

// The end of the last line before one that starts another record, or ends the array of records.
size_t end_of_indented(std::string_view text, size_t line_end, size_t indent, In in) {
  while (line_end != npos) {
    const size_t first = text.find_first_not_of(" \t\r\n", line_end);
    if (first == npos) return npos;
    const bool is_outside = text[first] == '{' || text[first] == (in == In::file ? '[' : ']');
    if (is_outside && indentation(text, first).value_or(npos) <= indent) break;
    line_end = text.find_first_of(line_ends, first);
  }
  return line_end;
}

}  // namespace

RecordReader::RecordReader(const TextFile& file, Part part, const Leniency& leniency)
    : file_(&file),
      end_(part.end),
      leniency_(leniency),
      reader_(file, {part.begin.offset, part.end}, block_size),
      stops_at_end_(part.end != UINT64_MAX),
      parser_(leniency),
      in_(part.begin.in) {}

std::optional<Record> RecordReader::next() {
  if (position().offset >= end_) return std::nullopt;
  // To find that a record is cut off costs more than to read it.
  if (block_.size() - at_ < 2 * std::exchange(last_size_, 0) && !reader_.is_last()) read_more();
  for (;;) {
    const auto record = next_in_block();
    if (record || !read_more()) return record;
  }
}

bool RecordReader::read_more() {
  if (is_last_) return false;
  if (block_.size() - at_ > max_record_size) {
    throw file_->error_at(position().offset, error_class, "a record is larger than 512 MiB");
  }
  if (reader_.is_last()) {
    reader_ = TextReader(*file_, {.begin = position().offset}, block_size);
    stops_at_end_ = false;
    at_ = 0;
  }
  reader_.next(std::exchange(at_, 0));
  is_last_ = reader_.is_last() && !stops_at_end_;
  block_ = reader_.block();
  parser_.load(block_);
  return true;
}

std::optional<Record> RecordReader::next_in_block() {
  In in = in_;
  const auto after_space = [&](size_t offset) { return skip_space(block_, offset, leniency_); };
  const auto is_at = [&](size_t offset, char c) {
    return offset < block_.size() && block_[offset] == c;
  };
  for (size_t at = after_space(at_);; at = after_space(at)) {
    if (at == block_.size()) {
      if (in == In::file) return std::nullopt;
      return malformed(at, in, {.offset = at, .at_end = true});
    }
    const char next = block_[at];
    if (in != In::file && next == ']') {
      in = In::file;
      ++at;
    } else if (in == In::array) {
      if (next == ',') return value_at(after_space(at + 1), in);
      const SyntaxError fault{at, "expected `,` or `]`", next == '/' && !is_last_};
      if (next != '{' || indentation(block_, at) != 0) return malformed(at, in, fault);
      // An array that one line left open does not take the lines after it.
      in_ = In::file;
      fault_ = fault;
      return Record{};
    } else if (in == In::new_array || next == '{') {
      return value_at(at, in);
    } else if (next == ',') {
      // Lines that were cut from an array.
      ++at;
    } else if (block_.substr(at).starts_with(byte_order_mark)) {
      // Files that were joined.
      at += byte_order_mark.size();
    } else if (next == '[' &&
               (is_at(after_space(at + 1), '{') || is_at(after_space(at + 1), ']'))) {
      in = In::new_array;
      ++at;
    } else {
      const bool may_go_on = next == '/' || next == '[';
      const size_t inside = next == '[' ? after_space(at + 1) : at;
      const bool is_cut = inside == block_.size() || block_.substr(inside, 2) == "/*";
      return malformed(at, in, {inside, no_object, may_go_on && is_cut});
    }
  }
}

std::optional<Record> RecordReader::value_at(size_t start, In in) {
  const Item* value = parser_.parse_at(start);
  if (!value) return malformed(start, in, parser_.error());
  const bool is_object = value->kind == Kind::object;
  if (!is_object) {
    if (parser_.end() == block_.size() && !is_last_) return std::nullopt;
    fault_ = {start, no_object};
  }
  at_ = parser_.end();
  last_size_ = at_ - start;
  in_ = in == In::file ? In::file : In::array;
  return Record{is_object ? value : nullptr, block_.substr(start, at_ - start)};
}

// A malformed record ends with its first line, unless that is a lone `{`: then it is
// pretty-printed, and its indentation tells.
std::optional<Record> RecordReader::malformed(size_t start, In in, SyntaxError fault) {
  if (fault.at_end && !is_last_) return std::nullopt;
  size_t end = block_.find_first_of(line_ends, start);
  const auto indent = reader_.offset() + start == 0 ? 0 : indentation(block_, start);
  if (indent && block_.substr(start, end - start) == "{") {
    end = end_of_indented(block_, end, *indent, in);
  }
  if (end == npos && !is_last_) return std::nullopt;
  at_ = std::min(end, block_.size());
  // An array goes on only if it has lines of its own for its records.
  in_ = in != In::file && indent && end != npos ? In::new_array : In::file;
  fault_ = fault;
  if (const auto opener = block_.substr(fault.offset, 2); opener == "//" || opener == "/*") {
    fault_.cause = "JSON has no comments (see allowComments)";
  }
  if (fault.at_end) fault_.cause = "the file ends inside a value, so it may have been cut short";
  return Record{nullptr, block_.substr(start, at_ - start)};
}

Error RecordReader::fault() const {
  return file_->error_at(
      fault_offset(), error_class,
      fmt::format("{}. To go on past malformed records, set the option `mode` to PERMISSIVE or "
                  "DROPMALFORMED",
                  fault_.cause));
}

Error RecordReader::error_at(const Record& record, const Item& item, std::string_view cause) const {
  // An unescaped string lies elsewhere.
  const auto is_inside = [&](std::string_view text) {
    return !std::less()(text.data(), record.text.data()) &&
           std::less()(text.data(), record.text.end());
  };
  const char* place = is_inside(item.key) ? item.key.data() - 1 : record.text.data();
  if (is_inside(item.text)) place = item.text.data() - (item.kind == Kind::string ? 1 : 0);
  return file_->error_at(reader_.offset() + (place - block_.data()), error_class, cause);
}

}  // namespace graft::json

#include "graft/plugins/csv/records/record_reader.h"

#include <algorithm>

#include "graft/plugins/csv/records/structure.h"

namespace graft::csv {

constexpr size_t least_window = size_t{16} << 10;
constexpr size_t window_per_column = 256;
constexpr size_t slack = 128;

RecordReader::RecordReader(const TextFile& file, const Splitter& splitter, size_t width,
                           TextRange range, size_t most_rows, size_t longest_record)
    : file_(file),
      splitter_(splitter),
      width_(width),
      most_rows_(most_rows),
      longest_record_(longest_record),
      separator_size_(splitter.dialect().separator.size()),
      quote_(splitter.dialect().quote),
      empty_is_null_(splitter.dialect().empty_is_null),
      trims_(splitter.dialect().trim_leading || splitter.dialect().trim_trailing),
      text_(file, range),
      ends_with_file_(range.end == TextRange().end),
      window_(std::clamp(width * window_per_column, least_window, TextReader::default_block_size)),
      capacity_(2 * (window_ + width + slack)),
      bounds_(allocate<uint32_t>(capacity_)),
      lines_(allocate<uint32_t>(window_ + slack)),
      firsts_(allocate<uint32_t>(most_rows)) {}

bool RecordReader::next() {
  size_ = 0;
  flawed_.clear();
  if (unescaped_.blocks().size() > 4) unescaped_ = {};
  while (size_ == 0 && !is_done_) {
    const size_t start = at_;
    used_ = 0;
    is_plain_ = !trims_;
    if (is_past_range_) {
      is_done_ = split_one();
    } else {
      split_block();
    }
    if (at_ == start) read_more();
  }
  return size_ != 0 || !flawed_.empty();
}

std::string_view RecordReader::record(size_t row) const {
  const auto found = std::ranges::lower_bound(flawed_, row, {}, &FlawedRecord::row);
  if (found != flawed_.end() && found->row == row) return found->text;
  return {cells(0)[row].begin(), cells(width_ - 1)[row].end()};
}

void RecordReader::drop_flawed() {
  constexpr uint32_t dropped = UINT32_MAX;
  uint32_t* firsts = firsts_.get();
  for (const FlawedRecord& record : flawed_) firsts[record.row] = dropped;
  if (!flawed_.empty()) size_ = std::remove(firsts, firsts + size_, dropped) - firsts;
  flawed_.clear();
}

void RecordReader::read_more() {
  if (block_.size() - at_ > longest_record_) {
    flawed_.push_back({Flaw::too_long, position()});
    is_done_ = true;
    return;
  }
  if (text_.is_last()) {
    is_done_ = at_ == block_.size();
    if (is_done_) return;
    // The range ends inside a record.
    text_ = TextReader(file_, {position()}, least_window);
    at_ = 0;
    ends_with_file_ = is_past_range_ = true;
  }
  text_.next(at_);
  block_ = text_.block();
  at_ = 0;
}

void RecordReader::split_block() {
  bool is_quick = has_simple_structure(splitter_.dialect());
  for (const size_t end = std::min(at_ + window_, block_.size()); at_ < end && has_room();) {
    if (is_quick) {
      if (used_ + window_ + width_ + slack > capacity_) return;
      const Stop stop = split_quickly();
      if (stop == Stop::done) return;
      // Such a record shows only after a whole window was searched, too dear to do for each.
      is_quick = stop != Stop::odd_record;
    }
    if (!has_room() || !split_one()) return;
  }
}

RecordReader::Stop RecordReader::split_quickly() {
  const Dialect& dialect = splitter_.dialect();
  uint32_t* bounds = bounds_.get();
  bounds[used_] = at_ - 1;
  Structure found{.ends = bounds + used_ + 1, .lines = lines_.get()};
  find_structure(block_.data(), at_, std::min(at_ + window_, block_.size()), dialect, found);
  is_plain_ &= !found.has_doubled_quotes;

  size_t first = used_;
  size_t size = size_;
  Stop stop = found.line_count == 0 || found.is_cut_short ? Stop::odd_quote : Stop::done;
  for (const uint32_t line : std::span(found.lines, found.line_count)) {
    if (size == most_rows_) break;
    const size_t last = used_ + 1 + line;
    const std::string_view text(block_.data() + (bounds[first] + 1), block_.data() + bounds[last]);
    if (!splitter_.is_blank(text)) {
      if (last - first != width_ || text[0] == dialect.comment) {
        stop = Stop::odd_record;
        break;
      }
      firsts_[static_cast<ptrdiff_t>(size++)] = first;
    }
    first = last;
  }
  at_ = bounds[first] + 1;
  used_ = first + 1;
  size_ = size;
  return stop;
}

// False if the block ends first.
bool RecordReader::split_one() {
  if (at_ == block_.size()) return false;
  RawCells& cells = raw_cells_;
  const auto split = splitter_.split(block_, at_, ends_with_file_ && text_.is_last(), cells);
  if (!split) return false;
  at_ = split->next;
  if (cells.empty()) return true;
  const std::string_view text(cells.front().begin(), cells.back().end());
  if (splitter_.is_blank(text)) return true;

  while (splitter_.dialect().has_margins && cells.size() > width_ &&
         splitter_.is_blank(cells.back())) {
    cells.pop_back();
  }
  if (split->flaw != Flaw::none) {
    flawed_.push_back({split->flaw, text_.offset() + split->flaw_at, cells.size(), size_, text});
  } else if (cells.size() != width_) {
    const uint64_t offset =
        offset_of(cells.size() > width_ ? cells[width_] : text.substr(text.size()));
    flawed_.push_back({Flaw::wrong_width, offset, cells.size(), size_, text});
  }

  firsts_[static_cast<ptrdiff_t>(size_++)] = used_;
  uint32_t* bounds = bounds_.get() + used_;
  bounds[0] = text.data() - block_.data() - separator_size_;
  for (size_t i = 0; i < width_; ++i) {
    bounds[i + 1] = bounds[i] + separator_size_ + (i < cells.size() ? cells[i].size() : 0);
  }
  used_ += width_ + 1;
  is_plain_ = false;
  return true;
}

}  // namespace graft::csv

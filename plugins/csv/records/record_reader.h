#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "graft/files/text_file.h"
#include "graft/plugins/csv/records/splitter.h"

namespace graft::csv {

// Beyond this, a quote that is never closed is likelier than a value.
inline constexpr size_t max_record_size = size_t{256} << 20;

struct FlawedRecord {
  Flaw flaw;
  uint64_t offset;  // of the flaw
  size_t cells = 0;
  size_t row = 0;
  std::string_view text{};
};

// One column's cells in some records. They are followed by padding.
struct Cells {
  const char* text;
  const uint32_t* bounds;
  const uint32_t* firsts;
  uint32_t separator_size;

  // As it is written. A bound is where the separator before a cell starts, or would.
  std::string_view operator[](size_t row) const {
    const uint32_t* bound = bounds + firsts[row];
    const uint32_t begin = bound[0] + separator_size;
    return {text + begin, bound[1] - begin};
  }
};

// Reads records a few at a time, so few that their columns can be gone through one by one within
// the processor's nearest cache. Each has `width` cells: it gains empty ones, or loses the last.
class RecordReader {
 public:
  // Of the records that start in the range, which starts with one and ends with a line.
  RecordReader(const TextFile& file, const Splitter& splitter, size_t width, TextRange range,
               size_t most_rows, size_t longest_record = max_record_size);

  void skip_utf8_check() { text_.skip_check(); }

  // False at the end. What follows is about the records that it read, and lasts until the next
  // call.
  bool next();

  size_t size() const { return size_; }
  Cells cells(size_t column) const {
    return {block_.data(), bounds_.get() + column, firsts_.get(), separator_size_};
  }
  // As Splitter::text_of().
  std::string_view text_of(std::string_view raw) {
    if (raw.empty()) return {};
    if (raw[0] != quote_ && !trims_) return raw;
    if (!is_plain_) return splitter_.text_of(raw, unescaped_);
    return raw.size() == 2 && empty_is_null_ ? std::string_view() : raw.substr(1, raw.size() - 2);
  }
  // As it is written, without its line end.
  std::string_view record(size_t row) const;
  uint64_t offset_of(std::string_view raw) const {
    return text_.offset() + (raw.data() - block_.data());
  }
  // In order. One that is too long is the last, and has no row.
  std::span<const FlawedRecord> flawed() const { return flawed_; }
  void drop_flawed();
  // Where the next record starts.
  uint64_t position() const { return text_.offset() + at_; }

 private:
  enum class Stop : uint8_t { done, odd_quote, odd_record };

  void split_block();
  Stop split_quickly();
  bool split_one();
  bool has_room() const { return size_ < most_rows_ && used_ + width_ < capacity_; }
  void read_more();

  const TextFile& file_;
  const Splitter& splitter_;
  size_t width_;
  size_t most_rows_;
  size_t longest_record_;
  uint32_t separator_size_;
  char quote_;
  bool empty_is_null_;
  bool trims_;

  TextReader text_;
  std::string_view block_;
  size_t at_ = 0;
  bool ends_with_file_;
  bool is_past_range_ = false;
  bool is_done_ = false;

  size_t window_;    // bytes to split at a time
  size_t capacity_;  // of `bounds_`
  std::shared_ptr<uint32_t[]> bounds_;
  std::shared_ptr<uint32_t[]> lines_;
  std::shared_ptr<uint32_t[]> firsts_;  // for each row, its first bound
  size_t used_ = 0;                     // of `bounds_`
  size_t size_ = 0;
  bool is_plain_ = true;  // no cell has escapes, or spaces to drop
  std::vector<FlawedRecord> flawed_;
  RawCells raw_cells_;
  Arena unescaped_;
};

}  // namespace graft::csv

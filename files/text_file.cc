#include "graft/files/text_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "graft/files/text_encoding.h"

namespace graft {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr size_t probe_size = 4096;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

// Zeros are valid UTF-8, so such text would be misread, not refused.
bool looks_like_utf16(std::string_view start) {
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
         (start.size() >= 4 && ((start[0] == 0 && start[2] == 0 && start[3] != 0) ||
                                (start[0] != 0 && start[1] == 0 && start[3] == 0)));
}

// In `a|||b`, only a reader that starts at `a` knows where the line end `||` is.
bool overlaps_itself(std::string_view line_end) {
  for (size_t size = 1; size < line_end.size(); ++size) {
    if (line_end.ends_with(line_end.substr(0, size))) return true;
  }
  return false;
}

// The offset after the first line end from `offset` on, or the file's size.
uint64_t after_line_end(const InputFile& file, uint64_t offset, std::string_view line_end) {
  std::string probe;
  for (; offset < file.size(); offset += probe_size) {
    probe.resize(std::min<uint64_t>(probe_size + line_end.size(), file.size() - offset));
    file.read(offset, probe);
    const size_t found = probe.find(line_end);
    if (found != std::string::npos) return offset + found + line_end.size();
  }
  return file.size();
}

size_t whole_lines(std::string_view text, std::string_view line_end) {
  size_t size = 0;
  for (size_t found = overlaps_itself(line_end) ? text.find(line_end) : text.rfind(line_end);
       found != std::string_view::npos; found = text.find(line_end, size)) {
    size = found + line_end.size();
  }
  return size;
}

}  // namespace

TextFile::TextFile(DataFile file, std::string_view encoding)
    : file_(std::move(file)),
      encoding_(checked_encoding(encoding)),
      compression_(compression_of(*file_.open(), path())) {
  std::array<char, 4> bytes{};
  const std::string_view start(bytes.data(), open(0)->read(bytes));
  if (start.starts_with(byte_order_mark)) mark_size_ = byte_order_mark.size();
  if (encoding_.empty() && looks_like_utf16(start)) {
    throw error_at(0, "MALFORMED_CHARACTER_CODING",
                   "the text looks like UTF-16. Say so with the option `encoding`, as in OPTIONS "
                   "(encoding 'UTF-16') or, without a byte-order mark, 'UTF-16LE'; or save the "
                   "file as UTF-8");
  }
}

std::unique_ptr<InputStream> TextFile::open(uint64_t offset) const {
  offset += mark_size_;
  if (is_seekable()) return stream_from(file_.open(), offset);
  auto stream = decoded(decompressed(file_.open(), compression_, path()), encoding_);
  for (std::array<char, probe_size> skipped{}; offset != 0;) {
    const size_t size = std::min<uint64_t>(offset, skipped.size());
    offset = stream->read({skipped.data(), size}) == size ? offset - size : 0;
  }
  return stream;
}

std::vector<TextRange> TextFile::parts(uint64_t part_size, std::string_view line_end,
                                       uint64_t begin) const {
  std::vector<TextRange> parts{{begin}};
  if (!is_seekable() || overlaps_itself(line_end)) return parts;
  const uint64_t size = file_.info.size - mark_size_;
  std::shared_ptr<const InputFile> input;
  while (begin + part_size + part_size / 4 < size) {
    if (!input) input = file_.open();
    begin = after_line_end(*input, mark_size_ + begin + part_size, line_end) - mark_size_;
    if (begin == size) break;
    parts.back().end = begin;
    parts.push_back({begin});
  }
  parts.back().end = size;
  return parts;
}

Error TextFile::error_at(uint64_t offset, std::string error_class, std::string_view cause) const {
  uint64_t line = 1;
  uint64_t column = 1;
  char previous = 0;
  const auto stream = open(0);
  std::vector<char> bytes(TextReader::default_block_size);
  while (offset != 0) {
    const size_t size = stream->read({bytes.data(), std::min<uint64_t>(offset, bytes.size())});
    offset = size == 0 ? 0 : offset - size;
    for (const char byte : std::span(bytes).first(size)) {
      line += byte == '\r' || (byte == '\n' && previous != '\r');
      column = byte == '\r' || byte == '\n' ? 1 : column + !continues_character(byte);
      previous = byte;
    }
  }
  return {std::move(error_class),
          fmt::format("{}, line {}, column {}: {}.", path(), line, column, cause)};
}

TextReader::TextReader(const TextFile& file, TextRange range, size_t block_size)
    : file_(&file),
      stream_(file.open(range.begin)),
      offset_(range.begin),
      end_(std::max(range.begin, file.is_seekable()
                                     ? std::min(range.end, file.file_.info.size - file.mark_size_)
                                     : range.end)),
      block_size_(std::max<size_t>(block_size, 8)) {}

bool TextReader::next(size_t used) {
  const char* rest = buffer_.get() + used;
  offset_ += used;
  filled_ -= used;
  checked_ -= used;
  // Doubling keeps the work on one long record in proportion to its size.
  const size_t wanted = std::min<uint64_t>(std::max(block_size_, 2 * filled_), end_ - offset_);
  const auto old = buffer_;
  if (wanted > capacity_ || buffer_.use_count() > 2) {
    buffer_ = allocate<char>(wanted);
    capacity_ = wanted;
  }
  if (filled_ != 0) std::memmove(buffer_.get(), rest, filled_);
  if (stream_) fill();
  check();
  block_ = {buffer_.get(), checked_};
  return !block_.empty();
}

bool TextReader::next_lines(std::string_view line_end) {
  for (size_t used = block_.size(); next(used); used = 0) {
    if (is_last()) return true;
    block_ = block_.substr(0, whole_lines(block_, line_end));
    if (!block_.empty()) return true;
  }
  return false;
}

void TextReader::fill() {
  const size_t room = std::min<uint64_t>(capacity_, end_ - offset_) - filled_;
  const size_t added = room == 0 ? 0 : stream_->read({buffer_.get() + filled_, room});
  filled_ += added;
  if (added < room || offset_ + filled_ == end_) {
    stream_.reset();
    end_ = offset_ + filled_;
  }
}

void TextReader::check() {
  std::string_view fresh(buffer_.get() + checked_, filled_ - checked_);
  // The last character may lack some bytes, so it waits for the next block.
  for (int i = 0; i < 4 && stream_ && !fresh.empty() && (fresh.back() & 0x80) != 0; ++i) {
    const bool is_first_byte = !continues_character(fresh.back());
    fresh.remove_suffix(1);
    if (is_first_byte) break;
  }
  const size_t valid = needs_check_ ? valid_utf8_prefix(fresh) : fresh.size();
  checked_ += valid;
  if (valid == fresh.size()) return;
  throw file_->error_at(offset_ + checked_, "MALFORMED_CHARACTER_CODING",
                        file_->encoding_.empty()
                            ? "the text is not UTF-8. Name its encoding with the option "
                              "`encoding`, as in OPTIONS (encoding 'windows-1252'), or save the "
                              "file as UTF-8"
                            : "the text is not in the encoding that the option `encoding` names");
}

}  // namespace graft

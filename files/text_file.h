#pragma once

// A file as UTF-8 text without a byte-order mark, whatever its compression and encoding.
//
//   const TextFile text(file, options.text("encoding").value_or(""));
//   for (const TextRange part : text.parts(4 << 20)) {          // on any threads
//     for (TextReader reader(text, part); reader.next_lines();) parse(reader.block());
//   }

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/memory.h"
#include "graft/files/data_file.h"
#include "graft/files/streams.h"
#include "graft/trees/error.h"

namespace graft {

// Offsets count the bytes of the text, not of the file. The default is all of it.
struct TextRange {
  uint64_t begin = 0;
  uint64_t end = UINT64_MAX;
};

// It holds no file open. Threads share it.
class TextFile {
 public:
  // An empty `encoding` means UTF-8. It is never guessed.
  explicit TextFile(DataFile file, std::string_view encoding = {});

  const DataFile& file() const { return file_; }
  const std::string& path() const { return file_.path(); }
  // Whether a reader can start anywhere at no cost. Compressed or transcoded text cannot.
  bool is_seekable() const { return compression_ == Compression::none && encoding_.empty(); }
  // How many bytes of a seekable file come before its text.
  size_t mark_size() const { return mark_size_; }

  // The text from `begin` on, in parts of about `part_size`, each but the last ending with
  // `line_end`. There is at least one, and only one unless the file is seekable.
  std::vector<TextRange> parts(uint64_t part_size, std::string_view line_end = "\n",
                               uint64_t begin = 0) const;

  // "path, line 3, column 7: cause." It reads the text up to `offset`, so it is slow.
  Error error_at(uint64_t offset, std::string error_class, std::string_view cause) const;

 private:
  friend class TextReader;

  // Unchecked, and ending with the first byte that does not convert, as one that is not UTF-8.
  std::unique_ptr<InputStream> open(uint64_t offset) const;

  DataFile file_;
  std::string encoding_;  // empty for UTF-8
  Compression compression_ = Compression::none;
  size_t mark_size_ = 0;
};

// Moves a window, the block, over some text. Throws at bytes that are not text in the file's
// encoding. For one thread at a time; the TextFile outlives it.
class TextReader {
 public:
  // Small enough to be parsed while it is still in the processor's cache.
  static constexpr size_t default_block_size = size_t{256} << 10;

  explicit TextReader(const TextFile& file, TextRange range = {},
                      size_t block_size = default_block_size);

  // For text that an earlier reader has checked.
  void skip_check() { needs_check_ = false; }

  // Drops the first `used` bytes of the block, and adds more to the rest, which so can grow to hold
  // a record of any size. False if the block is then empty.
  bool next(size_t used);
  // Drops the block. The new one is whole lines, of which the text's last may lack its end.
  bool next_lines(std::string_view line_end = "\n");

  // Whole characters, followed by `allocation_padding` readable bytes of any value.
  std::string_view block() const { return block_; }
  uint64_t offset() const { return offset_; }
  // Whether nothing follows the block.
  bool is_last() const { return !stream_ && block_.size() == filled_; }
  // While a copy of it lives, the block stays as it is, and the next one is put elsewhere.
  Owner owner() const { return buffer_; }

 private:
  void fill();
  void check();

  const TextFile* file_;
  std::unique_ptr<InputStream> stream_;  // null after its end
  uint64_t offset_;
  uint64_t end_;
  size_t block_size_;
  std::shared_ptr<char[]> buffer_;  // starts with the block
  size_t capacity_ = 0;
  size_t filled_ = 0;
  size_t checked_ = 0;
  bool needs_check_ = true;
  std::string_view block_;
};

}  // namespace graft

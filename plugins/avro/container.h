#pragma once

// Avro's object container file: a header, then blocks of rows. Each of them ends with the file's
// marker, 16 random bytes by which a reader finds a block from anywhere.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "graft/files/file_system.h"
#include "graft/plugins/avro/codecs.h"

namespace graft::avro {

struct Block {
  uint64_t rows = 0;
  std::string_view bytes;  // decompressed
};

class ContainerReader {
 public:
  // Reads the header.
  explicit ContainerReader(std::shared_ptr<const InputFile> file);

  std::string_view schema() const { return metadata("avro.schema").value_or(""); }
  // Whether old dates are in the Julian calendar, as Spark 2 wrote them.
  bool has_julian_dates() const;

  // In the next block, which it leaves unread.
  double rows_per_byte();
  // Keeps to the blocks that follow a marker which starts in this range of the file.
  void restrict_to(uint64_t begin, uint64_t end);
  // It lasts until the next call.
  std::optional<Block> next_block();

 private:
  std::optional<std::string_view> metadata(std::string_view key) const;
  // Up to `size` bytes from the position.
  std::string_view peek(uint64_t size);
  std::string_view take(uint64_t size);
  int64_t read_long();
  std::string_view read_bytes() { return take(static_cast<uint64_t>(read_long())); }

  std::shared_ptr<const InputFile> file_;
  uint64_t position_ = 0;
  uint64_t end_;  // no block that starts here or later is read
  Output window_;
  uint64_t window_start_ = 0;
  uint64_t read_ahead_;

  std::map<std::string, std::string, std::less<>> metadata_;
  std::string marker_;
  const Codec* codec_ = nullptr;
  Output decompressed_;
};

class ContainerWriter {
 public:
  // Writes the header.
  ContainerWriter(std::unique_ptr<OutputFile> file, std::string_view schema, const Codec& codec);

  // Where the next row goes, before end_row().
  Output& row() { return block_; }
  void end_row();
  void close();

 private:
  void write_block();

  std::unique_ptr<OutputFile> file_;
  const Codec& codec_;
  std::string marker_;
  size_t rows_ = 0;
  Output block_;
  Output compressed_;
  Output framed_;
};

}  // namespace graft::avro

#pragma once

// Parquet's encoding of levels and dictionary codes: runs, each of one repeated number or of
// bit-packed ones.

#include <cstdint>
#include <span>
#include <string_view>

#include "graft/plugins/parquet/byte_buffer.h"

namespace graft::parquet_source {

// The numbers have `width` bits.
void append_runs(std::span<const uint16_t> numbers, int width, ByteBuffer& out);
void append_repeated(uint16_t number, size_t count, int width, ByteBuffer& out);

// Throws if the bytes end early. It may look at the padding after them.
class RunReader {
 public:
  RunReader() = default;
  RunReader(std::string_view bytes, unsigned width);

  // `out` has room for seven numbers more.
  void read(uint32_t* out, size_t count);
  // Passes `count` numbers, and unpacks only those at these places, which ascend.
  void pick(std::span<const uint32_t> places, uint32_t* out, size_t count);
  void skip(size_t count);
  // Whether the next `count` numbers are one run of `number`.
  bool repeats(uint32_t number, size_t count);

 private:
  // How many of the next `count` numbers are in one run.
  size_t in_run(size_t count);

  std::string_view rest_;
  unsigned width_ = 0;
  const char* packed_ = nullptr;  // null if the run repeats
  uint32_t repeated_ = 0;
  size_t size_ = 0;
  size_t done_ = 0;
};

}  // namespace graft::parquet_source

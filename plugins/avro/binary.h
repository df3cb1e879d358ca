#pragma once

// Avro's binary encoding of single values.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "graft/algebra/data/memory.h"

namespace graft::avro {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t max_long_bytes = 10;

// Reads bytes that may be damaged: whatever would pass their end is a Fault.
class Input {
 public:
  explicit Input(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  size_t remaining() const { return static_cast<size_t>(end_ - at_); }

  int64_t read_long() {
    uint64_t zigzag = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(*take(1).data());
      if (shift == 63 && byte > 1) fail("a number has more than 64 bits");
      zigzag |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<int64_t>((zigzag >> 1) ^ -(zigzag & 1));
    }
  }
  int32_t read_int() {
    const int64_t value = read_long();
    if (value != static_cast<int32_t>(value)) fail("an int has more than 32 bits");
    return static_cast<int32_t>(value);
  }
  bool read_boolean() {
    const auto byte = read_raw<uint8_t>();
    if (byte > 1) fail("a boolean is neither 0 nor 1");
    return byte == 1;
  }
  // Of a union's branch or an enum's symbol.
  size_t read_index(size_t count) {
    const auto index = static_cast<uint64_t>(read_long());
    if (index >= count) fail("a union's or an enum's index is out of range");
    return index;
  }
  template <class T>
  T read_raw() {
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view read_bytes() { return take(static_cast<uint64_t>(read_long())); }
  std::string_view take(uint64_t size) {
    if (size > remaining()) fail("a value runs past the end of its block");
    return {(at_ += size) - size, size};
  }

  // Checks a declared count of rows or items, each of at least `min_size` bytes.
  void expect(uint64_t count, uint64_t min_size) {
    if (min_size > 0) {
      if (count > remaining() / min_size) fail("a block declares more values than it holds");
    } else if (count > empty_values_) {
      fail("a block has more than 16,777,216 values that take no bytes");
    } else {
      empty_values_ -= count;
    }
  }

 private:
  [[noreturn]] static void fail(const char* cause);

  const char* at_;
  const char* end_;
  uint64_t empty_values_ = 1 << 24;  // as the bytes set no bound to them
};

// Bytes that grow at the end, and count toward the memory budget.
class Output {
 public:
  std::string_view view() const { return {bytes_.get(), size_}; }
  size_t size() const { return size_; }
  void clear() { size_ = 0; }

  // Uninitialized room at the end, of which `advance` keeps some.
  std::span<char> room(size_t at_least) {
    if (at_least > capacity_ - size_) grow(at_least);
    return {bytes_.get() + size_, capacity_ - size_};
  }
  void advance(size_t size) { size_ += size; }

  void append(std::string_view bytes) { advance(bytes.copy(room(bytes.size()).data(), SIZE_MAX)); }
  void write_long(int64_t value) {
    char* const start = room(max_long_bytes).data();
    char* at = start;
    uint64_t zigzag = (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
    for (; zigzag >= 0x80; zigzag >>= 7) *at++ = static_cast<char>(zigzag | 0x80);
    *at++ = static_cast<char>(zigzag);
    advance(static_cast<size_t>(at - start));
  }
  void write_count(size_t count) { write_long(static_cast<int64_t>(count)); }
  template <class T>
  void write_raw(T value) {
    append({reinterpret_cast<const char*>(&value), sizeof value});
  }
  void write_bytes(std::string_view bytes) {
    write_count(bytes.size());
    append(bytes);
  }

 private:
  void grow(size_t at_least);

  std::shared_ptr<char[]> bytes_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace graft::avro

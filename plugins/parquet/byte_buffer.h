#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>

#include "graft/algebra/data/memory.h"

namespace graft::parquet_source {

// Bytes that grow at the end, charged to the budget, and padded as every allocation is.
class ByteBuffer {
 public:
  std::string_view view() const { return {memory_.get(), size_}; }
  size_t size() const { return size_; }
  Owner owner() const { return memory_; }

  // Where `count` more bytes, not initialized, begin.
  char* extend(size_t count) {
    if (!memory_ || size_ + count > capacity_) grow(size_ + count);
    size_ += count;
    return memory_.get() + size_ - count;
  }
  void append(std::string_view bytes) { bytes.copy(extend(bytes.size()), bytes.size()); }
  template <class T>
  void append_raw(const T& value) {
    std::memcpy(extend(sizeof value), &value, sizeof value);
  }
  void truncate(size_t size) { size_ = size; }

 private:
  void grow(size_t at_least) {
    capacity_ = std::max({at_least, 2 * capacity_, size_t{64}});
    auto larger = allocate<char>(capacity_);
    view().copy(larger.get(), size_);
    memory_ = std::move(larger);
  }

  std::shared_ptr<char[]> memory_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// A value that may not be aligned.
template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace graft::parquet_source

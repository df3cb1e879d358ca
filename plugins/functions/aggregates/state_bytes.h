#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/memory.h"

namespace graft::functions {

template <class T>
std::string_view bytes_of(std::span<T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

// Bytes that an aggregate's state keeps in an arena. Zeros mean that it has none yet. Its room is
// used again, and at least doubles when it grows, so the arena never holds much more than it does.
class StateBytes {
 public:
  bool is_set() const { return data_ != nullptr; }
  std::string_view view() const { return {data_, size_}; }

  void assign(std::string_view bytes, Arena& arena) {
    size_ = 0;
    append(bytes, arena);
  }

  void append(std::string_view bytes, Arena& arena) {
    if (!data_ || bytes.size() > capacity_ - size_) {
      capacity_ = std::max({size_ + bytes.size(), 2 * capacity_, size_t{8}});
      char* grown = arena.allocate(capacity_);
      view().copy(grown, size_);
      data_ = grown;
    }
    size_ += bytes.copy(data_ + size_, bytes.size());
  }

  void truncate(size_t size) { size_ = size; }

  // For bytes that are items of one type: one more, all of them where they are, and a copy.
  template <class T>
  void push(const T& item, Arena& arena) {
    append(bytes_of(std::span(&item, 1)), arena);
  }
  template <class T>
  std::span<T> in_place() const {
    return {reinterpret_cast<T*>(data_), size_ / sizeof(T)};
  }
  template <class T>
  std::vector<T> items() const {
    return {in_place<T>().begin(), in_place<T>().end()};
  }

  // A mark goes first, to tell no bytes from an empty string.
  void save(std::string& out) const {
    if (is_set()) out.append("+").append(view());
  }
  void load(std::string_view saved, Arena& arena) {
    if (!saved.empty()) assign(saved.substr(1), arena);
  }

 private:
  char* data_;
  size_t size_;
  size_t capacity_;
};

}  // namespace graft::functions

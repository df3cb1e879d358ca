#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace graft {

// A string in 16 bytes: its size, then either all of it, padded with zeros, or its first four bytes
// and a pointer to all of it. Most comparisons end in the first word.
class alignas(8) StringRef {
 public:
  static constexpr size_t max_inline = 12;
  static constexpr size_t max_size = INT32_MAX;

  StringRef() = default;
  // Points into `text` if that is too long to be held inline.
  explicit StringRef(std::string_view text) : size_(static_cast<uint32_t>(text.size())) {
    const char* start = text.data();
    if (is_inline()) {
      text.copy(bytes_, text.size());
    } else {
      std::memcpy(bytes_, start, 4);
      std::memcpy(bytes_ + 4, static_cast<const void*>(&start), sizeof start);
    }
  }

  size_t size() const { return size_; }
  bool is_inline() const { return size_ <= max_inline; }
  // An inline string's bytes live in this object, so the view must not outlive it.
  const char* data() const {
    const char* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), bytes_ + 4, sizeof pointer);
    return is_inline() ? bytes_ : pointer;
  }
  std::string_view view() const { return {data(), size_}; }

  // The size with the first four bytes; the rest of an inline string, or the pointer.
  uint64_t head() const { return word(0); }
  uint64_t tail() const { return word(8); }

  friend bool operator==(const StringRef& a, const StringRef& b) {
    return a.head() == b.head() &&
           (a.tail() == b.tail() || (!a.is_inline() && a.view() == b.view()));
  }
  friend auto operator<=>(const StringRef& a, const StringRef& b) { return a.view() <=> b.view(); }

 private:
  uint64_t word(size_t offset) const {
    uint64_t value = 0;
    std::memcpy(&value, reinterpret_cast<const char*>(this) + offset, sizeof value);
    return value;
  }

  uint32_t size_ = 0;
  char bytes_[max_inline] = {};
};
static_assert(sizeof(StringRef) == 16);

}  // namespace graft

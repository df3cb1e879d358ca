#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "graft/algebra/data/string_slot.h"
#include "graft/algebra/interfaces/slots.h"

namespace graft::functions {

// Puts together a string whose size is known. A short one takes no room in the arena.
class StringWriter {
 public:
  StringWriter(Arena& arena, size_t size)
      : start_(size <= short_.size() ? short_.data() : arena.allocate(size)), end_(start_) {}
  StringWriter(const StringWriter&) = delete;

  void append(std::string_view text) { end_ += text.copy(end_, text.size()); }
  char* extend(size_t size) { return (end_ += size) - size; }
  StringRef finish() const { return string_slot({start_, end_}); }

 private:
  std::array<char, StringRef::max_inline> short_{};
  char* start_;
  char* end_;
};

// The base of a kernel that fails if its result would pass StringRef::max_size.
struct MayGrowTooLong {
  static Error error(const Failure& /*failure*/) {
    return {"EXCEED_LIMIT_LENGTH", "A string cannot be longer than 2,147,483,647 bytes."};
  }
};

}  // namespace graft::functions

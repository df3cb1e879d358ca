#pragma once

// Sort keys as a series of digits: unsigned words that compare, one after another, as the rows do.

#include <cstdint>
#include <vector>

#include "graft/runtime/rows/key_encoding.h"

namespace graft {

class Digit {
 public:
  // A string has a digit for each so many of its bytes, which all come from one of these.
  static constexpr uint32_t string_bytes = 7;

  // Appends those of a key.
  static void add_all(Column values, KeyOptions options, std::vector<Digit>& digits);

  // Gives a word for each row. True if a string goes on past the bytes from `offset` that these
  // stand for.
  bool load(Selection rows, uint32_t offset, uint64_t* words) const;

 private:
  enum class Part : uint8_t { nulls, high_half, value };

  Digit(Column values, Part part, bool inverted)
      : values_(std::move(values)), part_(part), inverted_(inverted) {}

  Column values_;
  Part part_;
  bool inverted_;
};

}  // namespace graft

#pragma once

// Reads plain numbers of up to eight bytes, which most are, several cells at a time.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "graft/algebra/data/column.h"
#include "graft/plugins/csv/records/record_reader.h"

namespace graft::csv {

struct alignas(8) ShortNumber {
  uint32_t digits;  // without the point
  uint8_t scale;
  uint8_t sign;   // marks::unsigned_number or marks::minus; 0 if the cell is empty or `is_other`
  bool is_other;  // which says nothing about the cell
};

enum class Wanted : uint8_t { shapes, values };

class ShortNumbers {
 public:
  static constexpr size_t capacity = batch_capacity + 8;  // with room for a last vector

  // Of at most batch_capacity records, none of them flawed. For `shapes`, digits and scales are 0.
  ShortNumbers(Cells cells, size_t size, char point, Wanted wanted);

  ShortNumber operator[](size_t row) const { return std::bit_cast<ShortNumber>(numbers_[row]); }
  // The union of all their bits.
  ShortNumber any() const { return std::bit_cast<ShortNumber>(any_); }

 private:
  std::array<uint64_t, capacity> numbers_;
  uint64_t any_;
};

}  // namespace graft::csv

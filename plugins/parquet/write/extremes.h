#pragma once

#include <parquet/statistics.h>

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

#include "graft/algebra/data/slots.h"

namespace graft::parquet_source {

// A slot as Parquet stores it in a `Stored`. Wide decimals are big-endian.
template <class Stored, class Slot>
Stored stored_as(Slot slot) {
  if constexpr (std::same_as<Stored, Int128>) {
    return Int128(UInt128{__builtin_bswap64(slot)} << 64 | __builtin_bswap64(slot >> 64));
  } else {
    return static_cast<Stored>(slot);
  }
}

// The least and the greatest of some values, for statistics.
template <class Slot, class Stored>
class Extremes {
  static constexpr bool is_string = std::same_as<Slot, StringRef>;
  static constexpr size_t max_length = 64;

 public:
  void add(std::span<const Slot> slots) {
    if (slots.empty()) return;
    Slot min = slots[0];
    Slot max = slots[0];
    bool has_nan = false;
    for (const Slot& slot : slots) {
      if (is_less(slot, min)) min = slot;
      if (is_less(max, slot)) max = slot;
      if constexpr (RealSlot<Slot>) has_nan |= std::isnan(slot);
    }
    if constexpr (is_string) {
      // One byte more tells that they were cut.
      add(Kept(min.view().substr(0, max_length + 1)), Kept(max.view().substr(0, max_length + 1)));
    } else {
      add(min, max);
    }
    has_nan_ |= has_nan;
  }
  void add(const Extremes& other) {
    if (other.range_) add(other.range_->first, other.range_->second);
    has_nan_ |= other.has_nan_;
  }

  // Gives no range where there is a NaN, which Spark would skip by it.
  parquet::EncodedStatistics encode() const {
    parquet::EncodedStatistics statistics;
    if (!range_ || has_nan_) return statistics;
    auto [min, max] = *range_;
    if constexpr (is_string) {
      statistics.is_min_value_exact = min.size() <= max_length;
      statistics.is_max_value_exact = max.size() <= max_length;
      if (max.size() > max_length && !round_up(max)) return {};
      if (min.size() > max_length) round_down(min);
      statistics.set_min(min).set_max(max);
    } else {
      if constexpr (RealSlot<Slot>) {
        if (min == 0) min = -Slot{0};
        if (max == 0) max = 0;
      }
      statistics.set_min(bytes_of(min)).set_max(bytes_of(max));
      statistics.set_is_signed(true);
    }
    return statistics;
  }

 private:
  using Kept = std::conditional_t<is_string, std::string, Slot>;

  static bool is_less(const Slot& a, const Slot& b) {
    if constexpr (is_string) {
      const uint32_t x = __builtin_bswap32(a.head() >> 32);
      const uint32_t y = __builtin_bswap32(b.head() >> 32);
      if (x != y) return x < y;
    }
    return a < b;
  }
  static std::string bytes_of(Slot slot) {
    const auto stored = stored_as<Stored>(slot);
    return {reinterpret_cast<const char*>(&stored), sizeof stored};
  }

  // These two keep UTF-8 valid.
  static void round_down(std::string& text) {
    while (text.size() > 1 && (text.back() & 0xC0) == 0x80) text.pop_back();
    text.pop_back();
  }
  static bool round_up(std::string& text) {
    round_down(text);
    for (; !text.empty(); round_down(text)) {
      // Any character's last byte can go up by one, but for the last of its kind.
      const auto last = static_cast<uint8_t>(text.back());
      if (last == 0x7F || last >= 0xBF) continue;
      ++text.back();
      return true;
    }
    return false;
  }

  void add(const Kept& min, const Kept& max) {
    range_ = range_ ? std::pair(std::min(min, range_->first), std::max(max, range_->second))
                    : std::pair(min, max);
  }

  std::optional<std::pair<Kept, Kept>> range_;
  bool has_nan_ = false;
};

}  // namespace graft::parquet_source

#pragma once

// Short cuts for values as programs write them, eight bytes at a time. Each reads past the end of
// its text, into the padding. That one gives nothing says nothing about the text.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>

#include "graft/algebra/data/calendar.h"

namespace graft::csv {

inline constexpr auto powers_of_ten = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

namespace words {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t each(uint8_t byte) { return 0x0101010101010101U * byte; }

inline uint64_t load(const char* text) {
  uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

// The top bit of the first byte that is above 9, and maybe of later ones.
inline uint64_t non_digits(uint64_t word) { return ((word + each(0x76)) | word) & each(0x80); }

// Each byte becomes the number that it makes with the next.
inline uint64_t pairs(uint64_t digits) { return digits * 10 + (digits >> 8); }
inline int byte(uint64_t word, int index) { return static_cast<uint8_t>(word >> 8 * index); }

inline uint64_t number(uint64_t digits) {
  const uint64_t fours = ((pairs(digits) & 0x00FF00FF00FF00FF) * (1 + (100 << 16))) >> 16;
  return ((fours & 0x0000FFFF0000FFFF) * (1 + (uint64_t{10'000} << 32))) >> 32;
}

// Appends the digits at the front of `text`, of at most `size` bytes, and counts them.
inline size_t append_digits(const char* text, size_t size, uint64_t& value) {
  for (size_t count = 0;; count += 8) {
    const uint64_t word = load(text + count) ^ each('0');
    const size_t run = std::min<size_t>(std::countr_zero(non_digits(word)) / 8, size - count);
    // In two steps, since the shift may be by all 64 bits.
    value = value * powers_of_ten[run] + number(word << (32 - 4 * run) << (32 - 4 * run));
    if (run < 8) return count + run;
  }
}

// Not 0 unless each of eight bytes lies between those of `low` and `high`.
inline uint64_t strays(const char* text, const char* low, const char* high) {
  const uint64_t word = load(text);
  return (word | (word - load(low)) | (load(high) - word)) & each(0x80);
}
// Each byte becomes the number that its digit makes with the next.
inline uint64_t digit_pairs(const char* text) { return pairs(load(text) & each(0x0F)); }

}  // namespace words

// `-12.5`, of up to 19 digits, and without a leading zero.
struct PlainNumber {
  uint64_t digits = 0;  // without the point
  uint32_t whole = 0;   // how many come before it
  uint32_t scale = 0;   // and after it
  bool is_negative = false;

  template <class T>
  T with_sign(T magnitude) const {
    return is_negative ? -magnitude : magnitude;
  }
};

[[gnu::always_inline]] inline std::optional<PlainNumber> plain_number(std::string_view cell,
                                                                      char point) {
  using namespace words;
  if (cell.empty()) return std::nullopt;
  PlainNumber read{.is_negative = cell[0] == '-'};
  const char* text = cell.data() + read.is_negative;
  const size_t size = cell.size() - read.is_negative;
  if (size - 1 < 8) {
    const uint64_t word = (load(text) ^ each('0')) << (64 - 8 * size);
    const uint64_t other = non_digits(word) >> 7;
    if (other == 0) {
      read.digits = number(word);
      read.whole = size;
    } else {
      read.scale = 7 - std::countr_zero(other) / 8;
      read.whole = size - 1 - read.scale;
      if ((other & (other - 1)) != 0 || text[read.whole] != point || read.scale == 0) return {};
      read.digits = number((word & (other - 1)) << 8 | (word & -(other << 8)));
    }
  } else {
    if (size > 20) return std::nullopt;
    read.whole = append_digits(text, size, read.digits);
    if (read.whole != size) {
      read.scale = append_digits(text + read.whole + 1, size - read.whole - 1, read.digits);
      if (text[read.whole] != point || read.whole + 1 + read.scale != size || read.scale == 0) {
        return std::nullopt;
      }
    }
    if (read.whole + read.scale > 19) return std::nullopt;
  }
  // One test, as either half alone is hard to predict.
  const uint32_t most_whole = text[0] == '0' ? 1 : 19;
  return read.whole - 1 < most_whole ? std::optional(read) : std::nullopt;
}

// Correctly rounded: one division of exact numbers is.
template <class Real>
std::optional<Real> plain_real(const PlainNumber& number) {
  constexpr int bits = std::numeric_limits<Real>::digits;
  constexpr uint32_t exact_powers = bits > 24 ? 18 : 10;
  const uint64_t power = powers_of_ten[number.scale];
  if (number.digits >> bits == 0 && number.scale <= exact_powers) {
    return number.with_sign(static_cast<Real>(static_cast<int64_t>(number.digits)) /
                            static_cast<Real>(static_cast<int64_t>(power)));
  }
  if constexpr (std::numeric_limits<long double>::digits == 64) {
    // Rounding twice goes wrong only if the first result is halfway between two of the second.
    const long double wide = static_cast<long double>(number.digits) / power;
    const uint64_t dropped = words::load(reinterpret_cast<const char*>(&wide)) << bits;
    if (dropped != uint64_t{1} << 63) return number.with_sign(static_cast<Real>(wide));
  }
  return std::nullopt;
}

// Without a branch on which of the two it is.
inline std::optional<bool> plain_boolean(std::string_view cell) {
  static constexpr char spellings[2][8] = {"true", "false"};
  const size_t which = cell.size() - 4;
  if (which > 1) return std::nullopt;
  const uint64_t differs =
      (words::load(cell.data()) | words::each(' ')) ^ words::load(spellings[which]);
  return differs << (64 - 8 * cell.size()) == 0 ? std::optional(which == 0) : std::nullopt;
}

// Of ten bytes such as `2024-01-31`.
[[gnu::always_inline]] inline CivilDate date_at(const char* text) {
  using namespace words;
  const uint64_t parts = digit_pairs(text + 2);
  return {byte(digit_pairs(text), 0) * 100 + byte(parts, 0), byte(parts, 3), byte(parts, 6)};
}
[[gnu::always_inline]] inline bool is_date_at(const char* text) {
  using namespace words;
  if ((strays(text, "0000-00-", "9999-19-") | strays(text + 2, "00-00-00", "99-19-39")) != 0) {
    return false;
  }
  static constexpr uint8_t sure_days[20] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const uint64_t parts = digit_pairs(text + 2);
  if (byte(parts, 6) - 1U < sure_days[byte(parts, 3)]) [[likely]]
    return true;
  return is_valid(date_at(text));
}
// Of 19 bytes such as `2024-01-31 10:00:00`.
[[gnu::always_inline]] inline bool is_timestamp_at(const char* text) {
  using namespace words;
  return is_date_at(text) && (text[10] == ' ' || text[10] == 'T') &&
         strays(text + 11, "00:00:00", "29:59:59") == 0 && byte(digit_pairs(text + 11), 0) < 24;
}

// As days.
[[gnu::always_inline, gnu::flatten]] inline std::optional<int32_t> plain_date(
    std::string_view cell) {
  if (cell.size() != 10 || !is_date_at(cell.begin())) return std::nullopt;
  return static_cast<int32_t>(days_since_epoch(date_at(cell.begin())));
}

struct PlainTimestamp {
  int64_t micros;
  bool is_local;  // it names no offset
};

// `2024-01-31 10:00:00`, or with `T`, a fraction, and `Z`, `+01` or `+01:00`.
[[gnu::always_inline, gnu::flatten]] inline std::optional<PlainTimestamp> plain_timestamp(
    std::string_view cell) {
  using namespace words;
  if (cell.size() < 19 || !is_timestamp_at(cell.begin())) return std::nullopt;
  const uint64_t time = digit_pairs(cell.data() + 11);
  int64_t micros = days_since_epoch(date_at(cell.begin())) * micros_per_day +
                   byte(time, 0) * micros_per_hour + byte(time, 3) * micros_per_minute +
                   byte(time, 6) * micros_per_second;
  cell.remove_prefix(19);
  if (cell.starts_with('.')) {
    uint64_t fraction = 0;
    const size_t count = append_digits(cell.data() + 1, cell.size() - 1, fraction);
    if (count == 0 || count > 9) return std::nullopt;
    micros += static_cast<int64_t>(fraction * powers_of_ten[9 - count] / 1000);
    cell.remove_prefix(1 + count);
  }
  if (cell.empty() || cell == "Z") return PlainTimestamp{micros, cell.empty()};

  uint64_t hours = 0;
  uint64_t minutes = 0;
  const bool has_minutes =
      cell.size() == 6 && cell[3] == ':' && append_digits(cell.data() + 4, 2, minutes) == 2;
  if ((cell[0] != '+' && cell[0] != '-') || (cell.size() != 3 && !has_minutes) ||
      append_digits(cell.data() + 1, 2, hours) != 2 || hours > 17 || minutes > 59) {
    return std::nullopt;
  }
  const int64_t offset = static_cast<int64_t>(hours * 60 + minutes) * micros_per_minute;
  return PlainTimestamp{cell[0] == '-' ? micros + offset : micros - offset, false};
}

}  // namespace graft::csv

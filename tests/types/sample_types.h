#pragma once

// One type for each way of being stored, and for each optional member.

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <stdexcept>

#include "graft/session/udf/type.h"

namespace samples {

// No optional member.
struct Point {
  double x = 0;
  double y = 0;
  bool operator==(const Point&) const = default;
};

// Text whose letter case does not count.
struct Word {
  std::string text;
};

// A number whose order is the reverse of its storage's, and whose casts scale it.
struct Depth {
  int32_t centimetres = 0;
};

// A record that has values it refuses, and many spellings of the others.
struct Fraction {
  int32_t above = 0;
  int32_t below = 1;
};

}  // namespace samples

template <>
struct graft::UserType<samples::Point> {
  static constexpr auto name = "point";
  struct Stored {
    BOOST_HANA_DEFINE_STRUCT(Stored, (double, x), (double, y));
  };
  static Stored store(const samples::Point& point) { return {point.x, point.y}; }
  static samples::Point load(const Stored& stored) { return {stored.x, stored.y}; }
};

template <>
struct graft::UserType<samples::Word> {
  static constexpr auto name = "word";
  static std::string store(const samples::Word& word) { return word.text; }
  static samples::Word load(std::string text) { return {std::move(text)}; }
  static std::optional<samples::Word> parse(std::string_view text) {
    return samples::Word{std::string(text)};
  }
  static std::string key(const samples::Word& word) { return absl::AsciiStrToLower(word.text); }
};

template <>
struct graft::UserType<samples::Depth> {
  using Depth = samples::Depth;
  static constexpr auto name = "depth";
  static int32_t store(Depth depth) { return depth.centimetres; }
  static Depth load(int32_t centimetres) { return {centimetres}; }
  static std::string print(Depth depth) { return fmt::format("{} cm", depth.centimetres); }
  static int64_t key(Depth depth) { return -int64_t{depth.centimetres}; }
  static constexpr std::tuple casts{[](Depth depth) { return int64_t{depth.centimetres / 100}; }};
};

template <>
struct graft::UserType<samples::Fraction> {
  using Fraction = samples::Fraction;
  static constexpr auto name = "fraction";
  struct Stored {
    BOOST_HANA_DEFINE_STRUCT(Stored, (int32_t, above), (int32_t, below));
  };
  static Stored store(Fraction value) { return {value.above, value.below}; }
  static Fraction load(Stored stored) {
    if (stored.below == 0) throw std::domain_error("nothing is divided by zero");
    return {stored.above, stored.below};
  }
  static std::string print(Fraction value) {
    return fmt::format("{}/{}", value.above, value.below);
  }
  static std::optional<Fraction> parse(std::string_view text) {
    const size_t slash = text.find('/');
    Fraction value;
    const bool reads = slash != text.npos &&
                       absl::SimpleAtoi(text.substr(0, slash), &value.above) &&
                       absl::SimpleAtoi(text.substr(slash + 1), &value.below);
    return reads && value.below != 0 ? std::optional(value) : std::nullopt;
  }
  static double key(Fraction value) { return 1.0 * value.above / value.below; }
  static constexpr std::tuple casts{
      [](Fraction value) { return key(value); }, [](int32_t whole) { return Fraction{whole, 1}; },
      [](samples::Depth depth) { return Fraction{depth.centimetres, 100}; }};
};

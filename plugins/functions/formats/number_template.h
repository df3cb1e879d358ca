#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/type.h"

namespace graft::functions {

// The format of to_number and to_char, such as `S$9,990.00`.
class NumberTemplate {
 public:
  // Throws INVALID_FORMAT.
  explicit NumberTemplate(std::string_view format);

  int precision() const { return whole_digits_ + scale_; }
  int scale() const { return scale_; }

  // The unscaled value, if the text matches. The precision is at most 38.
  std::optional<Int128> read(std::string_view text) const;
  // With `#` for every digit if the number does not fit.
  std::string write(Int128 unscaled, int scale) const;

 private:
  enum class Sign : uint8_t { none, plus_or_minus, minus };

  bool matches_groups(std::string_view whole) const;

  Sign leading_ = Sign::none;
  bool dollar_ = false;
  std::vector<std::string> groups_;  // of the digits before the point; `0...` wants all of its own
  bool point_ = false;
  Sign trailing_ = Sign::none;
  bool brackets_ = false;
  int whole_digits_ = 0;
  int scale_ = 0;
};

}  // namespace graft::functions

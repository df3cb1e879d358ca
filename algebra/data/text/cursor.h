#pragma once

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace graft::detail {

// Spark's casts ignore spaces and control characters at either end.
inline std::string_view trim(std::string_view text) {
  const auto is_blank = [](unsigned char c) { return c <= ' ' || c == 0x7F; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Reads text from the left. What does not match is not consumed, unless it is a number.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(trim(text)) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  bool skip(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  // In any letter case, with the spaces around it.
  bool skip_word(std::string_view word) {
    const std::string_view text = trim(rest_);
    if (!absl::StartsWithIgnoreCase(text, word)) return false;
    rest_ = trim(text.substr(word.size()));
    return true;
  }
  // Skips a sign, and tells whether it was a minus.
  bool negative() { return !skip('+') && skip('-'); }

  std::string_view digits() {
    size_t count = 0;
    while (count < rest_.size() && absl::ascii_isdigit(rest_[count])) ++count;
    const std::string_view run = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return run;
  }
  // `most` is 18 or less.
  std::optional<int64_t> number(size_t fewest, size_t most) {
    uint64_t value = 0;
    size_t count = 0;
    for (; count < rest_.size() && absl::ascii_isdigit(rest_[count]); ++count) {
      value = value * 10 + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    if (count < fewest || count > most) return std::nullopt;
    return static_cast<int64_t>(value);
  }

 private:
  std::string_view rest_;
};

}  // namespace graft::detail

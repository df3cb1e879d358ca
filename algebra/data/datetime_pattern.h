#pragma once

// Spark's datetime patterns, such as `yyyy-MM-dd HH:mm:ss[.SSS]`, with names in US English.

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft {

namespace detail {

// A run of one letter, a bracket around an optional section, or text to be taken as it is.
struct PatternItem {
  char letter = 0;  // 0 for text
  int count = 0;
  std::string text{};
  // How many digits a number has; `most` is 0 for what is no number.
  int fewest = 0;
  int most = 0;
  int reserved = 0;  // digits that it leaves to the fixed-width numbers right after it
  size_t end = 0;    // of a `[`: where its `]` is
};

}  // namespace detail

// Immutable, so threads can share one.
class DatetimePattern {
 public:
  enum class Use : uint8_t { format, parse };

  // Throws for a pattern that Spark refuses for this use. One made to parse can format too.
  DatetimePattern(std::string_view pattern, Use use);

  // These append to `out`. A timestamp without a zone is written as one in UTC.
  void format_timestamp(int64_t micros, absl::TimeZone zone, std::string& out) const;
  void format_date(int32_t days, std::string& out) const;

  // The whole text must match. Fields that the pattern lacks are those of 1970-01-01 00:00:00.
  // `zone` applies unless the text names its own.
  std::optional<int64_t> parse_timestamp(std::string_view text, absl::TimeZone zone) const;
  // These pass over a zone in the text.
  std::optional<int64_t> parse_timestamp_ntz(std::string_view text) const;
  std::optional<int32_t> parse_date(std::string_view text) const;

 private:
  std::vector<detail::PatternItem> items_;
};

}  // namespace graft

#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

#include "graft/algebra/interfaces/text_format.h"

namespace graft {

// Writes times for files. Spark's default patterns end at the millisecond, and at the minute of a
// zone's offset. These add digits only to a value that needs them, and Spark reads them.
class ExactTimes {
 public:
  ExactTimes(const Options& options, absl::TimeZone zone)
      : millis_(with_fraction(options, "SSS"), zone, true),
        micros_(with_fraction(options, "SSSSSS"), zone, true) {}

  std::string format(int64_t value, DataType type) const {
    return (value % 1000 == 0 ? millis_ : micros_).format(value, type);
  }

 private:
  static Options with_fraction(Options options, std::string_view digits) {
    options.try_emplace("timestampformat", fmt::format("yyyy-MM-dd'T'HH:mm:ss.{}XXXXX", digits));
    options.try_emplace("timestampntzformat", fmt::format("yyyy-MM-dd'T'HH:mm:ss.{}", digits));
    return options;
  }

  TemporalText millis_;
  TemporalText micros_;
};

}  // namespace graft

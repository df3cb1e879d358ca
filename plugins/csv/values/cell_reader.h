#pragma once

#include <absl/time/time.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "graft/algebra/interfaces/text_format.h"

namespace graft::csv {

// Reads a cell as Spark does, after its options on values.
class CellReader {
 public:
  CellReader(const Options& options, absl::TimeZone session_zone);

  // `cell` is as Splitter::text_of() gives it. Nothing if it does not fit.
  std::optional<Value> read(std::string_view cell, DataType type) const;

  // The options `nullValue` and `emptyValue`.
  const std::optional<std::string>& null_text() const { return null_; }
  const std::string& empty_text() const { return empty_; }
  // Whether a short cut could take `nullValue` for a number, a date or a Boolean.
  bool null_looks_typed() const { return null_looks_typed_; }
  // NaN or an infinity.
  std::optional<double> non_number(std::string_view cell) const;
  bool has_pattern(DataType type) const { return temporal_.has_pattern(type); }
  bool prefers_date() const { return prefers_date_; }
  // A timestamp, from microseconds on the clocks of the reader's zone.
  int64_t instant_of(int64_t local) const { return is_utc_ ? local : zoned_instant_of(local); }

 private:
  int64_t zoned_instant_of(int64_t local) const;

  TemporalText temporal_;
  absl::TimeZone zone_;
  bool is_utc_;
  std::optional<std::string> null_;
  bool null_looks_typed_;
  std::string empty_;
  std::array<std::pair<std::string, double>, 3> non_numbers_;
  bool prefers_date_;
};

}  // namespace graft::csv

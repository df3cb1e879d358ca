#pragma once

// From JSON to the rows of a column of a given type.

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/json/document.h"

namespace graft::json {

// Threads share it.
class Converter {
 public:
  // `type` is a struct, an array or a map, and the keys of its maps are strings.
  Converter(DataType type, const Options& options, absl::TimeZone zone);

  const Leniency& leniency() const { return leniency_; }
  // Appends one row. What does not fit becomes NULL up to the nearest field of a struct, unless the
  // mode is FAILFAST. `root` is null if the text is malformed.
  void append(const Item* root, std::string_view text, ColumnBuilder& out) const;

 private:
  enum class Fit : uint8_t { whole, partly, not_at_all };
  struct Target {
    explicit Target(DataType type);

    DataType type;
    std::vector<Target> parts;  // a struct's fields, or else the element or the value
    absl::flat_hash_map<std::string, size_t> fields;
  };

  // Each of these appends one row, but append_fields() leaves it open.
  Fit convert(const Item* item, const Target& target, ColumnBuilder& out) const;
  Fit append_fields(const Item* object, const Target& target, ColumnBuilder& out,
                    std::optional<size_t> skipped = std::nullopt) const;
  Fit append_list(const Item& list, const Target& target, ColumnBuilder& out) const;
  // Appends nothing if it returns false.
  bool append_scalar(const Item& item, ColumnBuilder& out) const;
  std::optional<Value> scalar(const Item& item, DataType type) const;

  Target root_;
  Leniency leniency_;
  TemporalText temporal_;
  BadRecords bad_records_;
};

}  // namespace graft::json

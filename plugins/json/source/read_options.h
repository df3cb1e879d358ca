#pragma once

#include <string>

#include "graft/plugins/json/conversion.h"
#include "graft/plugins/json/inference.h"

namespace graft::json {

// What becomes of a record that is malformed, or does not fit the schema.
enum class Mode : uint8_t { fail, keep, drop };

struct ReadOptions {
  ReadOptions(const Options& options, absl::TimeZone zone);

  Mode mode;
  std::string corrupt_column;
  std::string encoding;
  InferenceRules inference;
  ConversionRules conversion;
};

}  // namespace graft::json

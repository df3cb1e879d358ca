#pragma once

#include <string>

#include "graft/plugins/json/conversion.h"
#include "graft/plugins/json/inference.h"

namespace graft::json {

struct ReadOptions {
  ReadOptions(const Options& options, absl::TimeZone zone);

  ReadMode mode;
  std::string corrupt_column;
  std::string encoding;
  InferenceRules inference;
  ConversionRules conversion;
};

}  // namespace graft::json

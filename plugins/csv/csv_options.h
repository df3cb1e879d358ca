#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>

#include "graft/algebra/interfaces/source.h"
#include "graft/plugins/csv/record_reader.h"

namespace graft::csv {

// `trims` is the default of the options on white space, which differs for reading and writing.
Dialect parse_dialect(const Options& options, bool trims);

struct CsvOptions {
  std::string path;
  absl::TimeZone zone;
  std::string encoding{};
  // Without one, each file's dialect, title and header are detected.
  std::optional<Dialect> dialect{};
  bool header = false;
  bool infer_types = true;
  std::string null_text{};

  // From Spark's option names, with its defaults.
  static CsvOptions parse(const Options& options, absl::TimeZone zone);
};

}  // namespace graft::csv

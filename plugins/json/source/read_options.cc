#include "graft/plugins/json/source/read_options.h"

#include <absl/strings/ascii.h>

namespace graft::json {
ReadOptions::ReadOptions(const Options& options, absl::TimeZone zone)
    : mode(read_mode(options)),
      corrupt_column(options.text("columnNameOfCorruptRecord").value_or("_corrupt_record")),
      encoding(options.text("encoding").value_or(options.text("charset").value_or(""))),
      inference(options, zone, /*keeps_everything=*/true),
      conversion(options, zone) {
  conversion.is_exact = true;
  conversion.refuses_repeated_keys = mode == ReadMode::fail_fast;
  // The layout of records is found whatever these say.
  options.flag("multiline", false);
  if (!absl::StripAsciiWhitespace(options.text("linesep", "")).empty()) {
    throw options.invalid("linesep", "white space, for reading");
  }
}

}  // namespace graft::json

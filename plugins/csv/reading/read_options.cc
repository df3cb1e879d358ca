#include "graft/plugins/csv/reading/read_options.h"

#include "graft/plugins/csv/file_options.h"

namespace graft::csv {
ReadOptions::ReadOptions(const Options& options, bool by_path, absl::TimeZone zone)
    : given(options),
      detects(options.flag("detect").value_or(by_path)),
      dialect(parse_dialect(options)),
      has_header(options.flag("header")),
      infers_types(options.flag("inferSchema").value_or(detects)),
      mode(read_mode(options)),
      encoding(encoding_in(options)),
      point(decimal_separator_in(options)),
      reader(options, zone) {
  if (!detects) has_header = has_header.value_or(false);
  dialect.has_margins = detects;
}

}  // namespace graft::csv

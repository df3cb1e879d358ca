#include "graft/plugins/csv/reading/read_options.h"

#include <absl/strings/ascii.h>

#include "graft/plugins/csv/file_options.h"

namespace graft::csv {
namespace {

Mode mode_in(const OptionReader& read) {
  const std::string mode = absl::AsciiStrToUpper(read.text("mode", "FAILFAST"));
  if (mode == "FAILFAST") return Mode::fail_fast;
  if (mode == "PERMISSIVE") return Mode::permissive;
  if (mode == "DROPMALFORMED") return Mode::drop_malformed;
  throw read.invalid("mode", "FAILFAST, PERMISSIVE or DROPMALFORMED");
}

}  // namespace

ReadOptions::ReadOptions(const Options& options, bool by_path, absl::TimeZone zone)
    : given(options),
      detects(options.flag("detect").value_or(by_path)),
      dialect(parse_dialect(options)),
      has_header(options.flag("header")),
      infers_types(options.flag("inferSchema").value_or(detects)),
      mode(mode_in({options})),
      encoding(encoding_in(options)),
      point(decimal_separator_in(options)),
      reader(options, zone) {
  if (!detects) has_header = has_header.value_or(false);
  dialect.has_margins = detects;
}

}  // namespace graft::csv

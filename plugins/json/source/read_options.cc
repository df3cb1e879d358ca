#include "graft/plugins/json/source/read_options.h"

#include <absl/strings/ascii.h>

namespace graft::json {
namespace {

Mode mode_in(const OptionReader& read) {
  const std::string name = absl::AsciiStrToUpper(read.text("mode", "FAILFAST"));
  if (name == "FAILFAST") return Mode::fail;
  if (name == "PERMISSIVE") return Mode::keep;
  if (name == "DROPMALFORMED") return Mode::drop;
  throw read.invalid("mode", "FAILFAST, PERMISSIVE or DROPMALFORMED");
}

}  // namespace

ReadOptions::ReadOptions(const Options& options, absl::TimeZone zone)
    : mode(mode_in({options})),
      corrupt_column(options.text("columnNameOfCorruptRecord").value_or("_corrupt_record")),
      encoding(options.text("encoding").value_or(options.text("charset").value_or(""))),
      inference(options, zone, /*keeps_everything=*/true),
      conversion(options, zone) {
  conversion.is_exact = true;
  conversion.refuses_repeated_keys = mode == Mode::fail;
  // The layout of records is found whatever these say.
  const OptionReader read{options};
  read.flag("multiline");
  if (!absl::StripAsciiWhitespace(read.text("linesep")).empty()) {
    throw read.invalid("linesep", "white space, for reading");
  }
}

}  // namespace graft::json

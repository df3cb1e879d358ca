#include "graft/plugins/csv/csv_options.h"

#include <absl/strings/match.h>

#include "graft/algebra/interfaces/text_format.h"
#include "graft/files/snapshot.h"

namespace graft::csv {

Dialect parse_dialect(const Options& options, bool trims) {
  const OptionReader read{options};
  return {.separator = read.character("sep", read.character("delimiter", ',')),
          .quote = read.character("quote", '"'),
          .escape = read.character("escape", '\\'),
          .comment = read.character("comment", 0),
          .trim_leading = read.flag("ignoreleadingwhitespace", trims),
          .trim_trailing = read.flag("ignoretrailingwhitespace", trims)};
}

CsvOptions CsvOptions::parse(const Options& options, absl::TimeZone zone) {
  static constexpr std::string_view known[] = {"path",
                                               "header",
                                               "inferschema",
                                               "sep",
                                               "delimiter",
                                               "quote",
                                               "escape",
                                               "comment",
                                               "nullvalue",
                                               "encoding",
                                               "charset",
                                               "multiline",
                                               "mode",
                                               "ignoreleadingwhitespace",
                                               "ignoretrailingwhitespace"};
  const OptionReader read{options};
  if (!absl::EqualsIgnoreCase(read.text("mode", "FAILFAST"), "FAILFAST"))
    throw read.invalid("mode", "FAILFAST");
  return {.path = checked_path(options, "csv", known),
          .zone = zone,
          .encoding = read.text("encoding", read.text("charset", "")),
          .dialect = parse_dialect(options, false),
          .header = read.flag("header"),
          .infer_types = read.flag("inferschema"),
          .null_text = read.text("nullvalue", "")};
}

}  // namespace graft::csv

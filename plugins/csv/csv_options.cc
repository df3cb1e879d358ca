#include "graft/plugins/csv/csv_options.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/files.h"

namespace graft::csv {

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
  const auto text = [&](const char* key, const std::string& otherwise) {
    const auto found = options.find(key);
    return found == options.end() ? otherwise : found->second;
  };
  const auto invalid = [&](const char* key, std::string_view wanted) {
    return Error("INVALID_OPTIONS",
                 fmt::format("The option `{}` must be {}, not '{}'.", key, wanted, text(key, "")));
  };
  const auto flag = [&](const char* key) {
    if (const auto value = parse_boolean(text(key, "false"))) return *value;
    throw invalid(key, "true or false");
  };
  // An empty value gives the zero byte, which no text file holds.
  const auto character = [&](const char* key, char otherwise) {
    const std::string value = text(key, {otherwise});
    if (value == "\\t") return '\t';
    if (value.size() > 1) throw invalid(key, "one ASCII character");
    return value[0];
  };

  if (!absl::EqualsIgnoreCase(text("mode", "FAILFAST"), "FAILFAST"))
    throw invalid("mode", "FAILFAST");
  return {.path = checked_path(options, "csv", known),
          .zone = zone,
          .encoding = text("encoding", text("charset", "")),
          .dialect = Dialect{.separator = character("sep", character("delimiter", ',')),
                             .quote = character("quote", '"'),
                             .escape = character("escape", '\\'),
                             .comment = character("comment", 0),
                             .trim_leading = flag("ignoreleadingwhitespace"),
                             .trim_trailing = flag("ignoretrailingwhitespace")},
          .header = flag("header"),
          .infer_types = flag("inferschema"),
          .null_text = text("nullvalue", "")};
}

}  // namespace graft::csv

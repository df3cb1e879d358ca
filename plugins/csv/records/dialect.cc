#include "graft/plugins/csv/records/dialect.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "graft/algebra/interfaces/text_format.h"

namespace graft::csv {

Dialect parse_dialect(const Options& options, bool trims) {
  const OptionReader read{options};
  const auto character = [&](const char* key, char otherwise) {
    const char given = read.character(key, otherwise);
    if (given == '\n' || given == '\r') throw read.invalid(key, "other than a line end");
    return given == 0 ? no_character : given;
  };
  const char* separator_key = read.has("sep") ? "sep" : "delimiter";
  Dialect dialect{.separator = absl::StrReplaceAll(read.text(separator_key, ","),
                                                   {{"\\t", "\t"}, {"\\\\", "\\"}}),
                  .line_end = read.text("linesep"),
                  .quote = character("quote", '"'),
                  .escape = character("escape", '\\'),
                  .comment = character("comment", no_character),
                  .quotes_span_lines = read.flag("multiline", true),
                  .trim_leading = read.flag("ignoreleadingwhitespace", trims),
                  .trim_trailing = read.flag("ignoretrailingwhitespace", trims)};
  if (dialect.escape == no_character) dialect.escape = dialect.quote;
  if (read.has("linesep") && dialect.line_end.empty()) throw read.invalid("linesep", "some text");
  if (dialect.line_end == "\n" || dialect.line_end == "\r\n" || dialect.line_end == "\r") {
    dialect.line_end.clear();
  }
  const std::string taken = (dialect.line_end.empty() ? "\r\n" : dialect.line_end) + dialect.quote;
  if (dialect.separator.empty() || dialect.separator.find_first_of(taken) != std::string::npos) {
    throw read.invalid(separator_key, "some text without the quote or a line end");
  }
  if (absl::StrContains(dialect.line_end, dialect.quote)) {
    throw read.invalid("linesep", "without the quote");
  }
  return dialect;
}

}  // namespace graft::csv

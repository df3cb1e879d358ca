#include "graft/plugins/csv/records/dialect.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "graft/algebra/interfaces/text_format.h"

namespace graft::csv {

Dialect parse_dialect(const Options& options, bool trims) {
  const auto character = [&](const char* key, char otherwise) {
    const char given = options.character(key, otherwise);
    if (given == '\n' || given == '\r') throw options.invalid(key, "other than a line end");
    return given == 0 ? no_character : given;
  };
  const char* separator_key = options.has("sep") ? "sep" : "delimiter";
  Dialect dialect{.separator = absl::StrReplaceAll(options.text(separator_key, ","),
                                                   {{"\\t", "\t"}, {"\\\\", "\\"}}),
                  .line_end = options.text("linesep", ""),
                  .quote = character("quote", '"'),
                  .escape = character("escape", '\\'),
                  .comment = character("comment", no_character),
                  .quotes_span_lines = options.flag("multiline", true),
                  .trim_leading = options.flag("ignoreleadingwhitespace", trims),
                  .trim_trailing = options.flag("ignoretrailingwhitespace", trims)};
  if (dialect.escape == no_character) dialect.escape = dialect.quote;
  if (options.has("linesep") && dialect.line_end.empty())
    throw options.invalid("linesep", "some text");
  if (dialect.line_end == "\n" || dialect.line_end == "\r\n" || dialect.line_end == "\r") {
    dialect.line_end.clear();
  }
  const std::string taken = (dialect.line_end.empty() ? "\r\n" : dialect.line_end) + dialect.quote;
  if (dialect.separator.empty() || dialect.separator.find_first_of(taken) != std::string::npos) {
    throw options.invalid(separator_key, "some text without the quote or a line end");
  }
  if (absl::StrContains(dialect.line_end, dialect.quote)) {
    throw options.invalid("linesep", "without the quote");
  }
  return dialect;
}

}  // namespace graft::csv

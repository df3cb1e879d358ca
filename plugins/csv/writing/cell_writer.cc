#include "graft/plugins/csv/writing/cell_writer.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "graft/algebra/interfaces/text_format.h"

namespace graft::csv {

CellWriter::CellWriter(const Options& options, Use use)
    : dialect_(parse_dialect(options, use == Use::function)),
      is_for_file_(use == Use::file),
      null_(options.text("nullValue").value_or("")),
      empty_(options.text("emptyValue")
                 .value_or(std::string(dialect_.quote == no_character ? 0 : 2, dialect_.quote))),
      quotes_all_(options.flag("quoteall", false)) {
  std::string special = dialect_.separator + dialect_.line_end + "\r\n";
  if (options.flag("escapequotes", true)) special += dialect_.quote;
  for (const char c : special) is_special_[static_cast<uint8_t>(c)] = true;
}

void CellWriter::append(std::string_view text, std::string& out) const {
  if (dialect_.trim_leading) text = absl::StripLeadingAsciiWhitespace(text);
  if (dialect_.trim_trailing) text = absl::StripTrailingAsciiWhitespace(text);
  if (text.empty()) {
    out += empty_;
  } else if (is_for_file_ && text == null_) {
    throw Error(
        "INVALID_OPTIONS",
        fmt::format("The value {:?} would read back as NULL. Choose another `nullValue`.", text));
  } else {
    append_quoted_if_needed(text, out);
  }
}

void CellWriter::append_null(std::string& out) const {
  if (!is_for_file_ || !null_.empty()) append_quoted_if_needed(null_, out);
}

bool CellWriter::needs_quotes(std::string_view text, bool may_start_record) const {
  bool has_special = false;
  for (const char c : text) has_special |= is_special_[static_cast<uint8_t>(c)];
  if (has_special || !is_for_file_) return has_special;
  // Without quotes these could be taken for padding, a comment or a byte-order mark.
  return dialect_.quote != no_character &&
         (absl::ascii_isspace(text.front()) || absl::ascii_isspace(text.back()) ||
          text[0] == dialect_.quote ||
          (may_start_record &&
           (text[0] == '#' || text[0] == dialect_.comment || text.starts_with("\uFEFF"))));
}

void CellWriter::append_quoted_if_needed(std::string_view text, std::string& out) const {
  if (!quotes_all_ && !needs_quotes(text, !out.ends_with(dialect_.separator))) {
    out += text;
    return;
  }
  if (dialect_.quote == no_character) {
    throw Error("INVALID_OPTIONS",
                fmt::format("The value {:?} needs quotes, but the option `quote` is empty.",
                            text.substr(0, 100)));
  }
  const auto is_escaped = [&](char c) { return c == dialect_.quote || c == dialect_.escape; };
  out += dialect_.quote;
  for (size_t at = 0; at < text.size(); ++at) {
    // An escape before other text stands for itself, and so also suits readers that know none.
    const bool is_plain = is_for_file_ && text[at] != dialect_.quote && at + 1 < text.size() &&
                          !is_escaped(text[at + 1]);
    if (is_escaped(text[at]) && !is_plain) out += dialect_.escape;
    out += text[at];
  }
  out += dialect_.quote;
}

}  // namespace graft::csv

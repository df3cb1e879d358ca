// simdjson reads only standard JSON, so the text that it refuses gets a second chance in that form.

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "graft/plugins/json/document.h"

namespace graft::json {
namespace {

void copy_string(std::string_view& in, const Leniency& leniency, std::string& out) {
  constexpr std::string_view standard_escapes = "\"\\/bfnrtu";
  const char quote = in[0];
  out += '"';
  size_t at = 1;
  for (; at < in.size() && in[at] != quote; ++at) {
    if (in[at] == '\\' && at + 1 < in.size()) {
      const char next = in[++at];
      const bool is_plain = (leniency.any_escape || (next == '\'' && leniency.single_quotes)) &&
                            standard_escapes.find(next) == std::string_view::npos;
      if (!is_plain) out += '\\';
      out += next;
    } else if (in[at] == '"') {
      out += "\\\"";
    } else if (static_cast<uint8_t>(in[at]) < ' ' && leniency.control_characters) {
      out += fmt::format("\\u{:04X}", int{in[at]});
    } else {
      out += in[at];
    }
  }
  if (at < in.size()) out += '"';
  in.remove_prefix(std::min(at + 1, in.size()));
}

bool is_in_word(char c) {
  return absl::ascii_isalnum(c) || !absl::ascii_isascii(c) ||
         std::string_view("_$@#*+-.").find(c) != std::string_view::npos;
}

void copy_word(std::string_view& in, const Leniency& leniency, std::string& out) {
  const std::string_view word(in.begin(), std::ranges::find_if_not(in, is_in_word));
  in.remove_prefix(word.size());
  const bool is_name =
      leniency.unquoted_names && absl::StripLeadingAsciiWhitespace(in).starts_with(':');
  out += is_name ? fmt::format("\"{}\"", word) : word;
}

void skip_comment(std::string_view& in) {
  const std::string_view closer = in[1] == '/' ? "\n" : "*/";
  const size_t end = in.find(closer, 2);
  in.remove_prefix(end == std::string_view::npos ? in.size() : end + closer.size());
}

}  // namespace

std::string standardized(std::string_view text, const Leniency& leniency) {
  std::string out;
  int depth = 0;
  while (!text.empty() && (depth > 0 || out.empty())) {
    const char next = text[0];
    if (next == '"' || (next == '\'' && leniency.single_quotes)) {
      copy_string(text, leniency, out);
    } else if (leniency.comments && (text.starts_with("//") || text.starts_with("/*"))) {
      skip_comment(text);
      if (!out.empty()) out += ' ';
    } else if (is_in_word(next)) {
      copy_word(text, leniency, out);
    } else {
      depth += int{next == '[' || next == '{'} - int{next == ']' || next == '}'};
      if (!out.empty() || !absl::ascii_isspace(next)) out += next;
      text.remove_prefix(1);
    }
  }
  return out;
}

}  // namespace graft::json

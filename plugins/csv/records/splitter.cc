#include "graft/plugins/csv/records/splitter.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

namespace graft::csv {

constexpr size_t npos = std::string_view::npos;

Splitter::Splitter(Dialect dialect) : dialect_(std::move(dialect)) {
  const auto set = [](std::array<bool, 256>& table, std::string_view characters, bool value) {
    for (const char c : characters) table[static_cast<uint8_t>(c)] = value;
  };
  set(may_end_cell_, dialect_.separator.substr(0, 1), true);
  set(may_end_cell_, dialect_.line_end.empty() ? "\r\n" : dialect_.line_end.substr(0, 1), true);
  set(blanks_, " \t\r\n", true);
  set(blanks_, dialect_.separator, dialect_.has_margins);
  set(blanks_, {&dialect_.quote, 1}, dialect_.has_margins && dialect_.empty_is_null);
}

std::optional<Split> Splitter::split(std::string_view text, size_t at, bool is_last,
                                     RawCells& cells) const {
  cells.clear();
  Split split;
  bool has_more = at == text.size() || text[at] != dialect_.comment;
  if (!has_more) at = line_end(text, at);
  while (has_more) {
    const size_t begin = at;
    const size_t opening = dialect_.trim_leading ? skip_spaces(text, at) : at;
    if (opening < text.size() && text[opening] == dialect_.quote) {
      const size_t closing = closing_quote(
          dialect_.quotes_span_lines ? text : text.substr(0, line_end(text, opening)), opening);
      if (closing == npos && dialect_.quotes_span_lines && !is_last) return std::nullopt;
      const size_t after = closing == npos ? npos : skip_spaces(text, closing + 1);
      at = closing == npos ? npos : cell_end(text, after);
      if (at == text.size() && !is_last) return std::nullopt;
      if (closing == npos || at != after) {
        const size_t limit = line_end(text, opening);
        if (split.flaw == Flaw::none) {
          split.flaw = at > limit ? Flaw::unclosed_quote : Flaw::text_after_quote;
          split.flaw_at = at > limit ? opening : after;
        }
        at = std::min(at, limit);
      }
    } else {
      at = cell_end(text, at);
    }
    cells.push_back(text.substr(begin, at - begin));
    has_more = text.substr(at).starts_with(dialect_.separator);
    if (has_more) at += dialect_.separator.size();
  }
  // A last CR may be the half of a CRLF.
  if (!is_last && (at == text.size() || text.substr(at) == "\r")) return std::nullopt;
  split.next = at + line_end_size(text.substr(at));
  return split;
}

std::string_view Splitter::text_of(std::string_view raw, Arena& arena) const {
  if (dialect_.trim_leading) raw = absl::StripLeadingAsciiWhitespace(raw);
  if (!raw.starts_with(dialect_.quote)) {
    if (dialect_.trim_trailing) raw = absl::StripTrailingAsciiWhitespace(raw);
    return raw.empty() ? std::string_view() : raw;
  }
  const size_t closing = closing_quote(raw, 0);
  if (closing == npos) return raw.substr(1);
  if (skip_spaces(raw, closing + 1) != raw.size()) return raw;
  // `"" ` is the NULL of a file of one column, where an empty cell would be a blank line.
  if (closing == 1 && (dialect_.empty_is_null || raw.size() > 2)) return {};
  char* text = arena.allocate(closing);
  size_t size = 0;
  raw = raw.substr(0, closing);
  for (size_t at = 1; at < closing; ++at) {
    if (is_escape(raw, at)) ++at;
    text[size++] = raw[at];
  }
  return {text, size};
}

// `","` and `""""` are values.
bool Splitter::has_only_empty_quotes(std::string_view line) const {
  for (size_t at = line.find(dialect_.quote); at != npos; at = line.find(dialect_.quote, at + 2)) {
    if (closing_quote(line, at) != at + 1) return false;
  }
  return true;
}

bool Splitter::is_escape(std::string_view text, size_t at) const {
  const char c = text[at];
  return (c == dialect_.escape || (c == dialect_.quote && dialect_.doubles_quotes)) &&
         at + 1 < text.size() && (text[at + 1] == dialect_.quote || text[at + 1] == c);
}

size_t Splitter::closing_quote(std::string_view text, size_t opening) const {
  for (size_t at = opening + 1; at < text.size(); ++at) {
    if (is_escape(text, at)) {
      ++at;
    } else if (text[at] == dialect_.quote) {
      return at;
    }
  }
  return npos;
}

size_t Splitter::skip_spaces(std::string_view text, size_t at) const {
  while (at < text.size() && absl::ascii_isblank(text[at]) &&
         !text.substr(at).starts_with(dialect_.separator) && line_end_size(text.substr(at)) == 0) {
    ++at;
  }
  return at;
}

size_t Splitter::line_end_size(std::string_view rest) const {
  if (!dialect_.line_end.empty()) {
    return rest.starts_with(dialect_.line_end) ? dialect_.line_end.size() : 0;
  }
  if (rest.starts_with("\r\n")) return 2;
  return rest.starts_with('\n') || rest.starts_with('\r') ? 1 : 0;
}

size_t Splitter::cell_end(std::string_view text, size_t at) const {
  for (; at < text.size(); ++at) {
    if (!may_end_cell_[static_cast<uint8_t>(text[at])]) continue;
    const std::string_view rest = text.substr(at);
    if (rest.starts_with(dialect_.separator) || line_end_size(rest) != 0) break;
  }
  return at;
}

size_t Splitter::line_end(std::string_view text, size_t at) const {
  for (at = cell_end(text, at); at < text.size() && line_end_size(text.substr(at)) == 0;) {
    at = cell_end(text, at + 1);
  }
  return at;
}

}  // namespace graft::csv

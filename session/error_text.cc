#include "graft/session/error_text.h"

#include <absl/strings/ascii.h>
#include <utf8proc.h>

#include <algorithm>
#include <exception>
#include <new>

#include "graft/session/secrets.h"

namespace graft {
namespace {

// How much of a long line is shown on each side of the error's start, in bytes.
constexpr size_t margin = 100;

size_t character_start(std::string_view text, size_t at) {
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

std::string excerpt(std::string_view sql, Origin origin, size_t first_line) {
  // An error at the end of the input belongs after its last word.
  sql = absl::StripTrailingAsciiWhitespace(sql);
  const size_t at = std::min<size_t>(origin.begin, sql.size());
  const std::string_view head = sql.substr(0, at);
  const size_t line_begin = head.rfind('\n') + 1;
  const size_t line_end = std::min(sql.find_first_of("\r\n", at), sql.size());
  const size_t begin = at - line_begin > margin ? character_start(sql, at - margin) : line_begin;
  const size_t end = line_end - at > margin ? character_start(sql, at + margin) : line_end;

  const auto shown = [&](size_t from, size_t to) {
    std::string text(sql.substr(from, to - from));
    std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
    return text;
  };
  const std::string before =
      fmt::format("line {}: {}{}", first_line + std::ranges::count(head, '\n'),
                  begin > line_begin ? "..." : "", shown(begin, at));
  const size_t marked = display_width(shown(at, std::max(at, std::min<size_t>(origin.end, end))));
  return fmt::format("\n{}{}{}\n{}{}", before, shown(at, std::max(at, end)),
                     end < line_end ? "..." : "", std::string(display_width(before), ' '),
                     std::string(std::max<size_t>(marked, 1), '^'));
}

}  // namespace

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {"OUT_OF_MEMORY", "The system has no more memory to give."};
  } catch (const std::exception& error) {
    return internal_error(error.what());
  } catch (...) {
    return internal_error("Something other than a std::exception was thrown.");
  }
}

std::string error_text(const Error& error, std::string_view sql, size_t first_line) {
  std::string text = fmt::format("[{}] {}", error.error_class(), error.what());
  if (error.origin().source == source_id(sql))
    text += excerpt(masked(sql), error.origin(), first_line);
  return text;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto length = absl::ascii_isascii(text[0])
                            ? 0
                            : utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                               std::ssize(text), &code);
    width += length > 0 ? utf8proc_charwidth(code) : 1;
    text.remove_prefix(length > 0 ? length : 1);
  }
  return width;
}

}  // namespace graft

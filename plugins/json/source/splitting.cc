#include "graft/plugins/json/source/splitting.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace graft::json {
namespace {

using In = Position::In;

constexpr uint64_t min_part_size = 128 << 10;
constexpr uint64_t max_part_size = 8 << 20;
constexpr size_t probe_size = 4 << 10;

// Some bytes of the text, from anywhere: they may start inside a character.
class Window {
 public:
  Window(const TextFile& file, const InputFile& bytes, uint64_t offset, uint64_t size) {
    const uint64_t start = std::min(offset + file.mark_size(), bytes.size());
    size_ = std::min(size, bytes.size() - start);
    memory_ = allocate<char>(size_);
    bytes.read(start, {memory_.get(), size_});
  }

  std::string_view text() const { return {memory_.get(), size_}; }

 private:
  size_t size_ = 0;
  std::shared_ptr<char[]> memory_;
};

// No string holds a line break, and inside a value a comma would part the two objects. So in valid
// JSON, this lies between records.
std::optional<size_t> between_lines(std::string_view text) {
  for (size_t at = 0; (at = text.find("\n{", at)) != std::string_view::npos; ++at) {
    const std::string_view before = absl::StripTrailingAsciiWhitespace(text.substr(0, at));
    if (before.ends_with('}')) return before.size();
  }
  return std::nullopt;
}

// After an object that others follow to the window's end. It is a guess: they may be those of a
// long array inside a record.
std::optional<size_t> between_elements(std::string_view text, In in, const Leniency& leniency) {
  DocumentParser parser(leniency);
  const auto next_object = [&](std::string_view rest, size_t at) -> std::optional<size_t> {
    at = skip_space(rest, at, leniency);
    if (rest.substr(at).starts_with(',')) {
      at = skip_space(rest, at + 1, leniency);
    } else if (in == In::array && at < rest.size()) {
      return std::nullopt;
    }
    return at == rest.size() || rest[at] == '{' ? std::optional(at) : std::nullopt;
  };
  constexpr int max_tries = 64;
  size_t cut = 0;
  for (int tries = 0; tries < max_tries && (cut = text.find('}', cut) + 1) != 0;) {
    const std::string_view rest = text.substr(cut);
    auto start = next_object(rest, 0);
    if (!start) continue;
    ++tries;
    // The last try may have started inside a string, so its index is of no use.
    parser.load(rest);
    size_t read = 0;
    while (start && parser.parse_at(*start)) start = next_object(rest, read = parser.end());
    // Most of the window must bear it out.
    if (start && parser.error().at_end) {
      return read > text.size() / 2 ? std::optional(cut) : std::nullopt;
    }
    cut += read;
  }
  return std::nullopt;
}

}  // namespace

Split split(const DataFile& file, std::string_view encoding, const Leniency& leniency,
            size_t workers) {
  const uint64_t size = file.info.size;
  const uint64_t part_size = std::clamp(size / (4 * workers), min_part_size, max_part_size);
  Split result;
  if (size < 2 * part_size) return result;
  const TextFile text(file, encoding);
  if (!text.is_seekable()) return result;

  const auto bytes = file.open();
  const Window head(text, *bytes, 0, probe_size);
  const bool is_array = head.text().substr(skip_space(head.text(), 0, leniency)).starts_with('[');
  const In in = is_array ? In::array : In::file;
  for (uint64_t offset = part_size; offset + part_size / 2 < size; offset += part_size) {
    for (uint64_t reach = 4 * probe_size; reach < part_size; reach *= 4) {
      const Window window(text, *bytes, offset, reach);
      auto cut = is_array ? std::nullopt : between_lines(window.text());
      const bool is_certain = cut && !leniency.comments && !leniency.control_characters;
      if (!cut && (is_array || window.text().find('\n') == std::string_view::npos)) {
        cut = between_elements(window.text(), in, leniency);
      }
      if (!cut) continue;
      result.is_certain &= is_certain;
      result.parts.back().end = offset + *cut;
      result.parts.push_back({.begin = {offset + *cut, in}});
      break;
    }
  }
  return result;
}

}  // namespace graft::json

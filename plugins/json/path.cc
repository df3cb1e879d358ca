#include "graft/plugins/json/path.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <span>

namespace graft::json {
namespace {

using To = Step::To;
using Steps = std::span<const Step>;

std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<Step> parse_step(std::string_view& text) {
  if (absl::ConsumePrefix(&text, "[*]")) return Step{To::every_element};
  std::string_view name;
  if (absl::ConsumePrefix(&text, ".")) {
    name = absl::StripLeadingAsciiWhitespace(take_until(text, ".["));
  } else if (absl::ConsumePrefix(&text, "['")) {
    name = take_until(text, "'?");
    if (!absl::ConsumePrefix(&text, "']")) return std::nullopt;
  } else if (absl::ConsumePrefix(&text, "[")) {
    Step step{To::element};
    const bool is_index = absl::SimpleAtoi(take_until(text, "]"), &step.index);
    if (is_index && absl::ConsumePrefix(&text, "]")) return step;
  }
  if (name.empty() || name == "*") return std::nullopt;
  return Step{To::member, std::string(name)};
}

// How a match is written: at the top, inside the array of a `[*]`, or spliced into that of
// `[*][*]`.
enum class Style : uint8_t { bare, quoted, spliced };

bool starts_with_wildcard(Steps steps) {
  return !steps.empty() && steps[0].to == To::every_element;
}

bool follow(const Item& item, Steps steps, Style style, Writer& out);

size_t follow_each(const Item& array, Steps steps, Style style, Writer& out) {
  size_t matches = 0;
  for (const Item& element : array) matches += follow(element, steps, style, out) ? 1 : 0;
  return matches;
}

// The outermost `[*]` gives no array for a single match.
bool follow_wildcard(const Item& array, Steps rest, Style style, Writer& out) {
  const bool twice = starts_with_wildcard(rest);
  const Style inner = twice || style == Style::spliced ? Style::spliced : Style::quoted;
  Writer listed;
  listed.open('[');
  const size_t matches = follow_each(array, rest.subspan(twice ? 1 : 0), inner, listed);
  listed.close(']');
  const std::string_view text = listed.text();
  if (twice || style == Style::quoted || matches > 1) {
    out.raw(text);
  } else if (matches == 1) {
    out.raw(text.substr(1, text.size() - 2));
  }
  return matches > 0;
}

bool follow(const Item& item, Steps steps, Style style, Writer& out) {
  if (steps.empty()) {
    if (item.kind == Kind::array && style == Style::spliced) {
      return follow_each(item, steps, style, out) > 0;
    }
    if (item.kind == Kind::string && style == Style::bare) {
      out.raw(item.text);
    } else {
      out.copy(item);
    }
    return true;
  }
  const Step& step = steps[0];
  const Steps rest = steps.subspan(1);
  if (item.kind != (step.to == To::member ? Kind::object : Kind::array)) return false;
  if (step.to == To::every_element) return follow_wildcard(item, rest, style, out);
  uint64_t index = 0;
  for (const Item& part : item) {
    if (step.to == To::element) {
      if (index++ != step.index) continue;
      return follow(part, rest, starts_with_wildcard(rest) ? Style::quoted : style, out);
    }
    if (part.key == step.name && part.kind != Kind::null && follow(part, rest, style, out)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Path> parse_path(std::string_view text) {
  if (!absl::ConsumePrefix(&text, "$")) return std::nullopt;
  Path path;
  while (!text.empty()) {
    auto step = parse_step(text);
    if (!step) return std::nullopt;
    path.push_back(*std::move(step));
  }
  return path;
}

bool extract(const Item& root, const Path& path, Writer& out) {
  return follow(root, path, Style::bare, out);
}

}  // namespace graft::json

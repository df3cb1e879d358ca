#include "graft/algebra/interfaces/options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "graft/algebra/data/text.h"

namespace graft {

void Options::set(std::string_view key, std::string value) {
  insert_or_assign(absl::AsciiStrToLower(key), std::move(value));
}

std::optional<std::string> Options::text(std::string_view key) const {
  const auto found = find(absl::AsciiStrToLower(key));
  return found == end() ? std::nullopt : std::optional(found->second);
}

std::optional<bool> Options::flag(std::string_view key) const {
  const auto value = text(key);
  if (!value) return std::nullopt;
  if (const auto said = parse_boolean(*value)) return said;
  throw invalid(key, "true or false");
}

std::optional<int64_t> Options::integer(std::string_view key) const {
  const auto value = text(key);
  if (!value) return std::nullopt;
  if (int64_t number = 0; absl::SimpleAtoi(*value, &number)) return number;
  throw invalid(key, "a whole number");
}

char Options::character(std::string_view key, char otherwise) const {
  const std::string value = text(key, {otherwise});
  if (value == "\\t") return '\t';
  if (value.size() > 1) throw invalid(key, "one ASCII character");
  return value[0];
}

Error Options::invalid(std::string_view key, std::string_view wanted) const {
  return {"INVALID_OPTIONS", fmt::format("The option `{}` must be {}.", key, wanted)};
}

const std::string& Options::required(std::string_view key, std::string_view source) const {
  const auto found = find(absl::AsciiStrToLower(key));
  if (found != end() && !found->second.empty()) return found->second;
  throw Error("INVALID_OPTIONS", fmt::format("The {} source needs the option `{}`.", source, key));
}

void Options::allow_only(std::span<const std::string_view> known, std::string_view source) const {
  for (const auto& [key, value] : *this) {
    const auto is_key = [&](std::string_view name) { return absl::EqualsIgnoreCase(name, key); };
    if (std::ranges::any_of(known, is_key)) continue;
    throw Error("INVALID_OPTIONS", fmt::format("The {} source has no option `{}`. It has: {}.",
                                               source, key, fmt::join(known, ", ")));
  }
}

std::string to_string(const Options& options) {
  const auto show = [](std::string* out, const Options::value_type& option) {
    *out += option.first + "=" + (option.first == "path" ? option.second : "***");
  };
  return "{" + absl::StrJoin(options, ", ", show) + "}";
}

}  // namespace graft

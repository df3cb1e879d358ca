#include "graft/algebra/interfaces/options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "graft/trees/error.h"

namespace graft {
namespace {

Error must_be(std::string_view key, std::string_view kind) {
  return {"INVALID_OPTIONS", fmt::format("The option `{}` must be {}.", key, kind)};
}

}  // namespace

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
  if (absl::EqualsIgnoreCase(*value, "true")) return true;
  if (absl::EqualsIgnoreCase(*value, "false")) return false;
  throw must_be(key, "true or false");
}

std::optional<int64_t> Options::integer(std::string_view key) const {
  const auto value = text(key);
  if (!value) return std::nullopt;
  if (int64_t number = 0; absl::SimpleAtoi(*value, &number)) return number;
  throw must_be(key, "a whole number");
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

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "graft/trees/error.h"

namespace graft {

// What the user says to a data source. Keys are in lower case, and are asked for in any case.
// An error from here names the option, and never shows its value, which may be secret.
struct Options : std::map<std::string, std::string> {
  using map::map;

  void set(std::string_view key, std::string value);

  bool has(std::string_view key) const { return text(key).has_value(); }
  std::optional<std::string> text(std::string_view key) const;
  std::string text(std::string_view key, const std::string& otherwise) const {
    return text(key).value_or(otherwise);
  }
  // Each throws if the value is not of its kind.
  std::optional<bool> flag(std::string_view key) const;
  bool flag(std::string_view key, bool otherwise) const { return flag(key).value_or(otherwise); }
  std::optional<int64_t> integer(std::string_view key) const;
  // An empty value gives the zero byte, which no text holds.
  char character(std::string_view key, char otherwise) const;
  // Throws if it is missing or empty.
  const std::string& required(std::string_view key, std::string_view source) const;
  // Throws for any other option: to ignore it could misread the data.
  void allow_only(std::span<const std::string_view> known, std::string_view source) const;
  // `wanted` reads like "a whole number".
  Error invalid(std::string_view key, std::string_view wanted) const;

  template <class State>
  friend State AbslHashValue(State state, const Options& options) {
    return State::combine(std::move(state), static_cast<const map&>(options));
  }
};

// Shows the keys, and no value but the path.
std::string to_string(const Options& options);

}  // namespace graft

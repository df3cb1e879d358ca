#include "graft/session/secrets.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "graft/trees/error.h"

namespace graft {
namespace {

constexpr auto secret_words = std::to_array<std::string_view>(
    {"password", "passwd", "passphrase", "pwd", "secret", "token", "credential", "accesskey",
     "accountkey", "apikey", "privatekey"});

// So that `access.key` and `Access_Key` are one word, and `pwd = x` is `pwd=x`.
std::string squeezed(std::string_view text) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(text),
                             {{".", ""}, {"_", ""}, {"-", ""}, {" ", ""}});
}

bool has_secret_word(std::string_view text, std::string_view suffix) {
  const std::string plain = squeezed(text);
  return std::ranges::any_of(secret_words, [&](std::string_view word) {
    return absl::StrContains(plain, fmt::format("{}{}", word, suffix));
  });
}

// scheme://user:password@host
bool has_user_password(std::string_view address) {
  const size_t start = address.find("//");
  if (start == std::string_view::npos) return false;
  address.remove_prefix(start + 2);
  const size_t colon = address.find_first_of(":/");
  return colon != std::string_view::npos && address[colon] == ':' &&
         address.find('@', colon) != std::string_view::npos;
}

std::optional<std::string> variable_in(std::string_view value) {
  if (!absl::ConsumePrefix(&value, "${env:") || !absl::ConsumeSuffix(&value, "}")) return {};
  return std::string(value);
}

// A quoted text, a dotted word, or else one character.
std::string_view first_token(std::string_view sql) {
  const char first = sql[0];
  size_t size = 1;
  if (first == '\'' || first == '"' || first == '`') {
    while (size < sql.size()) {
      const char c = sql[size++];
      if (c == first && !sql.substr(size).starts_with(first)) break;
      if (c == first || c == '\\') ++size;
    }
  } else {
    const auto in_word = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
    while (in_word(first) && size < sql.size() && in_word(sql[size])) ++size;
  }
  return sql.substr(0, size);
}

}  // namespace

bool is_secret(std::string_view key, std::string_view value) {
  if (value.empty() || variable_in(value)) return false;
  // A partition's folder may well be `token=1`.
  return has_secret_word(key, "") || has_user_password(value) ||
         (key != "path" && has_secret_word(value, "="));
}

std::string redacted(std::string_view key, const std::string& value) {
  return is_secret(key, value) ? "*********(redacted)" : value;
}

Options redacted(Options options) {
  for (auto& [key, value] : options) value = redacted(key, value);
  return options;
}

Options with_secrets(Options options) {
  for (auto& [key, value] : options) {
    const auto variable = variable_in(value);
    if (!variable || (key != "url" && !has_secret_word(key, ""))) continue;
    const char* found = std::getenv(variable->c_str());
    if (!found) {
      throw Error(
          "INVALID_OPTIONS",
          fmt::format("The option `{}` needs the environment variable {}, which is not set.", key,
                      *variable));
    }
    value = found;
  }
  return options;
}

std::string masked(std::string_view sql) {
  std::string shown(sql);
  const auto mask = [&](std::string_view secret) {
    const auto start = shown.begin() + (secret.data() - sql.data());
    std::replace_if(start, start + std::ssize(secret), [](char c) { return c != '\n'; }, '*');
  };
  bool in_options = false;
  std::string_view key;
  for (std::string_view rest = sql; !rest.empty();) {
    if (rest.starts_with("--") && !in_options) {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
      continue;
    }
    const std::string_view token = first_token(rest);
    rest.remove_prefix(token.size());
    if (key.empty() && absl::EqualsIgnoreCase(token, "SET")) {
      const size_t equals = std::min(rest.find('='), rest.size());
      if (is_secret(rest.substr(0, equals), rest.substr(equals)))
        mask(rest.substr(equals).substr(1));
      break;
    }
    const bool marks_raw = absl::EqualsIgnoreCase(token, "r") && rest.find_first_of("'\"") == 0;
    if (absl::ascii_isspace(token[0]) || token == "=" || marks_raw) continue;
    const bool is_quoted = token.size() > 2 && (token[0] == '\'' || token[0] == '"');
    const std::string_view value = is_quoted ? token.substr(1, token.size() - 2) : token;
    if (in_options && is_secret(key, value)) {
      mask(value);
      // After a slip, such as a quote in a password, the secret may be anywhere.
      const std::string_view next = absl::StripLeadingAsciiWhitespace(rest);
      if (!next.starts_with(',') && !next.starts_with(')')) {
        mask(rest);
        break;
      }
      key = ",";
      continue;
    }
    in_options = in_options ? token != ")" : absl::EqualsIgnoreCase(token, "OPTIONS");
    key = is_quoted && key != "," && key != "(" ? "," : token;  // a value is no key
  }
  return shown;
}

}  // namespace graft

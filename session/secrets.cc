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

// scheme://user:password@host, or Oracle's user/password@host
bool has_user_password(std::string_view address) {
  if (address.starts_with("jdbc:oracle:") && address.find('/') < address.find('@')) return true;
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

bool is_quote(char c) { return c == '\'' || c == '"' || c == '`'; }
bool is_comment(std::string_view sql) { return sql.starts_with("--") || sql.starts_with("/*"); }

// A comment, a quoted text, a dotted word, or else one character.
std::string_view first_token(std::string_view sql, bool is_raw) {
  if (sql.starts_with("--")) return sql.substr(0, sql.find('\n'));
  const char first = sql[0];
  size_t size = 1;
  if (is_comment(sql)) {
    size = 2;
    for (int depth = 1; depth > 0 && size < sql.size();) {
      const int step = (sql.substr(size, 2) == "/*") - (sql.substr(size, 2) == "*/");
      depth += step;
      size += step == 0 ? 1 : 2;
    }
  } else if (is_quote(first)) {
    while (size < sql.size()) {
      const char c = sql[size++];
      if (c == first && !sql.substr(size).starts_with(first)) break;
      if (c == first || (c == '\\' && first != '`' && !is_raw)) ++size;
    }
  } else {
    const auto in_word = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; };
    while (in_word(first) && size < sql.size() && in_word(sql[size])) ++size;
  }
  return sql.substr(0, size);
}

// A statement in a comment or in EXECUTE IMMEDIATE, or a database's URL in the place of a path.
bool quotes_a_login(std::string_view text) {
  return (absl::StrContainsIgnoreCase(text, "options") || absl::StrContains(text, "jdbc:")) &&
         (has_secret_word(text, "") || has_user_password(text));
}

bool opens_options(std::string_view word) {
  return absl::EqualsIgnoreCase(word, "OPTIONS") || absl::EqualsIgnoreCase(word, "TBLPROPERTIES");
}

bool ends_option(std::string_view rest) {
  rest = absl::StripLeadingAsciiWhitespace(rest);
  return rest.starts_with(',') || rest.starts_with(')');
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
  int depth = 0;  // of the parentheses in a list of options, counted from 1
  bool is_raw = false;
  std::string_view key;
  for (std::string_view rest = sql; !rest.empty();) {
    const std::string_view token = first_token(rest, is_raw);
    rest.remove_prefix(token.size());
    is_raw = absl::EqualsIgnoreCase(token, "r") && !rest.empty() && is_quote(rest[0]);
    if (absl::ascii_isspace(token[0]) || token == "=" || is_raw) continue;
    if (is_comment(token)) {
      const bool is_old_option = depth > 0 && (has_secret_word(token, "") || is_secret("", token));
      if (is_old_option || quotes_a_login(token)) mask(token);
      continue;
    }
    if (key.empty() && absl::EqualsIgnoreCase(token, "SET")) {
      const size_t equals = std::min(rest.find('='), rest.size());
      if (is_secret(rest.substr(0, equals), rest.substr(equals)))
        mask(rest.substr(equals).substr(1));
      break;
    }
    const bool is_quoted = token.size() > 2 && is_quote(token[0]);
    const std::string_view value = is_quoted ? token.substr(1, token.size() - 2) : token;
    // A database's URL shows that these are options, whatever came before.
    if (depth == 0 && is_quoted && value.starts_with("jdbc:") && rest.starts_with(',')) depth = 2;
    if (depth > 0 && is_secret(key, value)) {
      mask(value);
      // After a slip, such as a quote in a password, the secret may be anywhere.
      if (!ends_option(rest)) {
        mask(rest);
        break;
      }
      key = ",";
      continue;
    }
    if (depth == 0) {
      if (quotes_a_login(value) && is_quoted) mask(value);
      depth = opens_options(token) ? 1 : 0;
    } else if (token == "(" || token == ")") {
      depth = token == "(" ? depth + 1 : depth > 2 ? depth - 1 : 0;
    }
    // A value is no key, unless a missing quote has made the next key a part of it.
    key = is_quoted && key != "," && key != "(" && ends_option(rest) ? "," : token;
  }
  return shown;
}

}  // namespace graft

#include "graft/plugins/postgres/url.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

namespace graft::postgres {
namespace {

using Halves = std::pair<std::string_view, std::string_view>;

// Those with no keyword are dealt with here, or tune only the Java driver.
constexpr Halves properties[] = {
    {"ApplicationName", "application_name"},
    {"channelBinding", "channel_binding"},
    {"connectTimeout", ""},
    {"currentSchema", ""},
    {"options", "options"},
    {"password", "password"},
    {"prepareThreshold", ""},
    {"reWriteBatchedInserts", ""},
    {"socketTimeout", ""},
    {"ssl", ""},
    {"sslcert", "sslcert"},
    {"sslkey", "sslkey"},
    {"sslmode", "sslmode"},
    {"sslpassword", "sslpassword"},
    {"sslrootcert", "sslrootcert"},
    {"stringtype", ""},
    {"tcpKeepAlive", ""},
    {"user", "user"},
};

// No part of the URL is shown: where it is malformed, any part may be the password.
Error malformed(std::string_view cause) {
  return {"INVALID_OPTIONS",
          fmt::format("The option `url` {}. Its form is jdbc:postgresql://host:port/database"
                      "?key=value&key=value, with %XX for a special character.",
                      cause)};
}

Halves cut(std::string_view text, char at) { return absl::StrSplit(text, absl::MaxSplits(at, 1)); }

std::string decoded(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    uint32_t byte = static_cast<uint8_t>(text[i]);
    if (byte == '%') {
      if (i + 2 >= text.size() || !absl::SimpleHexAtoi(text.substr(i + 1, 2), &byte) || byte == 0) {
        throw malformed("has a bad % escape");
      }
      i += 2;
    }
    result += static_cast<char>(byte);
  }
  return result;
}

void read_hosts(std::string_view list, Target& target) {
  std::vector<std::string> hosts;
  std::vector<std::string_view> ports;
  for (std::string_view host : absl::StrSplit(list, ',')) {
    const size_t colon = host.ends_with(']') ? std::string_view::npos : host.rfind(':');
    ports.push_back(colon == std::string_view::npos ? "5432" : host.substr(colon + 1));
    if (!std::ranges::all_of(ports.back(), absl::ascii_isdigit)) throw malformed("has a bad port");
    hosts.push_back(decoded(absl::StripSuffix(absl::StripPrefix(host.substr(0, colon), "["), "]")));
  }
  target.keywords["host"] = list.empty() ? "localhost" : absl::StrJoin(hosts, ",");
  target.keywords["port"] = absl::StrJoin(ports, ",");
}

void read_properties(std::string_view query, Options& into) {
  const auto known = property_names();
  for (const std::string_view pair : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const auto [key, value] = cut(pair, '=');
    if (std::ranges::none_of(known, [&](auto name) { return absl::EqualsIgnoreCase(name, key); })) {
      throw malformed("has a key that is none of " + absl::StrJoin(known, ", "));
    }
    into.set(key, value.empty() && key == "ssl"
                      ? "true"
                      : decoded(absl::StrReplaceAll(value, {{"+", " "}})));
  }
}

}  // namespace

std::vector<std::string_view> property_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, keyword] : properties) names.push_back(name);
  return names;
}

Target target_of(const database::Endpoint& endpoint) {
  Target target;
  Options given = endpoint.properties;
  auto [database, query] = cut(endpoint.address, '?');
  std::string_view hosts;
  if (absl::ConsumePrefix(&database, "//")) std::tie(hosts, database) = cut(database, '/');
  if (const size_t at = hosts.rfind('@'); at != std::string_view::npos) {
    const auto [user, password] = cut(hosts.substr(0, at), ':');
    given.set("user", decoded(user));
    if (!password.empty()) given.set("password", decoded(password));
    hosts.remove_prefix(at + 1);
  }
  // Errors name the host and the database, so properties must not pass for either.
  for (const std::string_view name : {hosts, database}) {
    if (name.find_first_of("@;&=") != std::string_view::npos) throw malformed("is malformed");
  }
  read_hosts(hosts, target);
  read_properties(query, given);

  auto& keywords = target.keywords;
  keywords["dbname"] = decoded(database);
  if (given.flag("ssl") == true) keywords["sslmode"] = "verify-full";
  for (const auto& [name, keyword] : properties) {
    const auto value = given.text(name);
    if (value && !keyword.empty()) keywords[std::string(keyword)] = *value;
  }
  if (const auto path = given.text("currentSchema")) {
    keywords["options"] +=
        " -c search_path=" + absl::StrReplaceAll(*path, {{"\\", "\\\\"}, {" ", "\\ "}});
  }
  keywords["client_encoding"] = "UTF8";
  keywords["fallback_application_name"] = "graft";
  const int64_t seconds = given.integer("connectTimeout").value_or(0);
  target.connect_timeout = seconds > 0 ? absl::Seconds(seconds) : endpoint.connect_timeout;
  target.socket_timeout = graft::database::socket_timeout(given);
  return target;
}

}  // namespace graft::postgres

// parse_url, url_encode and url_decode. URLs are read as java.net.URI reads them, by RFC 2396.

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <arpa/inet.h>
#include <unicode/uchar.h>

#include "graft/plugins/functions/row_arguments.h"
#include "graft/plugins/functions/strings/code_points.h"
#include "graft/plugins/regex/families.h"
#include "graft/plugins/regex/matcher.h"

namespace graft::regex {
namespace {

using enum TypeId;
using functions::RowArguments;
using Part = std::optional<std::string_view>;

struct Url {
  Part scheme, authority, user, host, path, query, fragment;
};

// Whether the text has only unreserved characters, escapes, and these.
bool is_made_of(std::string_view text, std::string_view allowed) {
  while (!text.empty()) {
    const int32_t code = functions::take_code(text);
    const auto c = static_cast<char>(code);
    if (code < 0 || code > 0x7F) {
      if (u_isISOControl(code) || u_isJavaSpaceChar(code)) return false;
    } else if (c == '%') {
      if (text.size() < 2 || !absl::ascii_isxdigit(text[0]) || !absl::ascii_isxdigit(text[1]))
        return false;
    } else if (!absl::ascii_isalnum(c) && !absl::StrContains("_-!.~'()*;:&=+$,", c) &&
               !absl::StrContains(allowed, c)) {
      return false;
    }
  }
  return true;
}

// Cuts off what follows the first `mark`.
Part cut_after(std::string_view& text, char mark) {
  const size_t at = text.find(mark);
  if (at == text.npos) return std::nullopt;
  const std::string_view after = text.substr(at + 1);
  text = text.substr(0, at);
  return after;
}

class UrlParser {
 public:
  std::optional<Url> parse(std::string_view text) const {
    Url url;
    url.fragment = cut_after(text, '#');
    if (!is_made_of(url.fragment.value_or(""), any)) return std::nullopt;
    if (const size_t end = text.find_first_of(":/?"); end != text.npos && text[end] == ':') {
      url.scheme = text.substr(0, end);
      text.remove_prefix(end + 1);
      if (!RE2::FullMatch(*url.scheme, scheme_) || text.empty()) return std::nullopt;
      if (text[0] != '/') return is_made_of(text, any) ? std::optional(url) : std::nullopt;
    }
    url.query = cut_after(text, '?');
    if (text.starts_with("//")) {
      const std::string_view authority = text.substr(2, text.find('/', 2) - 2);
      text.remove_prefix(2 + authority.size());
      const bool ends = text.empty() && !url.query && !url.fragment;
      if (authority.empty() ? ends : !read_authority(authority, url)) return std::nullopt;
    }
    url.path = text;
    if (!is_made_of(text, "/@") || !is_made_of(url.query.value_or(""), any)) return std::nullopt;
    return url;
  }

 private:
  static constexpr std::string_view any = "/?@[]";

  // An authority that is not `user@host:port` may still be valid, but has no host.
  bool read_authority(std::string_view authority, Url& url) const {
    url.authority = authority;
    std::string_view user = authority;
    const Part server = cut_after(user, '@');
    std::string_view host;
    std::string_view port;
    if (RE2::FullMatch(server.value_or(authority), server_, &host, &port) &&
        (!server || is_made_of(user, ""))) {
      int32_t number = 0;
      in6_addr address{};
      const bool valid =
          host[0] != '[' ||
          inet_pton(AF_INET6, std::string(host.substr(1, host.find_first_of("%]") - 1)).c_str(),
                    &address) == 1;
      if (valid && (port.empty() || absl::SimpleAtoi(port, &number))) {
        url.host = host;
        if (server) url.user = user;
        return true;
      }
    }
    return is_made_of(authority, "@");
  }

  RE2 scheme_{"[a-zA-Z][a-zA-Z0-9+.-]*"};
  // An IPv6 or IPv4 address, or labels of which the last, if there are several, starts with a
  // letter.
  RE2 server_{fmt::format(
      R"((?i)(\[[0-9a-f:.]+(?:%[\w.]+)?\]|(?:{0}\.){{3}}{0}|(?:[[:alnum:]]|(?:[[:alnum:]]{1}\.)+[a-z]){1}\.?)(?::(\d*))?)",
      R"(0*(?:25[0-5]|2[0-4]\d|1?\d?\d))", "(?:[[:alnum:]-]*[[:alnum:]])?")};
};

// Spark puts the key into a regular expression as it is.
void append_parameter(ColumnBuilder& out, std::string_view query, std::string_view key) {
  if (key.find_first_of("\\^$.|?*+()[{&") == key.npos) {
    for (std::string_view pair : absl::StrSplit(query, '&')) {
      if (absl::ConsumePrefix(&pair, key) && absl::ConsumePrefix(&pair, "="))
        return out.append_string(pair);
    }
    return out.append_null();
  }
  const Regex regex(fmt::format("(&|^){}=([^&]*)", key));
  Matcher matcher(regex);
  matcher.start(query, regex.groups().size());
  if (!matcher.next() || regex.groups().size() < 3) return out.append_null();
  out.append_string(matcher.group(2));
}

void append_part(ColumnBuilder& out, const Url& url, std::string_view name) {
  if (name == "FILE" && url.path && url.query)
    return out.append_string(fmt::format("{}?{}", *url.path, *url.query));
  const std::pair<std::string_view, Part> parts[] = {
      {"HOST", url.host},           {"PATH", url.path},    {"FILE", url.path},
      {"QUERY", url.query},         {"REF", url.fragment}, {"PROTOCOL", url.scheme},
      {"AUTHORITY", url.authority}, {"USERINFO", url.user}};
  for (const auto& [known, part] : parts) {
    if (known == name && part) return out.append_string(*part);
  }
  out.append_null();
}

template <bool Tries>
KernelPtr bind_parse_url(const Binding& binding) {
  return builder_kernel(
      binding, Nulls::give_null,
      [parser = std::make_shared<const UrlParser>()](ColumnBuilder& out, auto columns, size_t row) {
        const RowArguments in{columns, row};
        if (in.size() == 3 && in.text(1) != "QUERY") return out.append_null();
        const std::optional<Url> url = parser->parse(in.text(0));
        if (!url && !Tries)
          throw Error("INVALID_URL", fmt::format("{} is not a valid URL.", to_string(in.value(0))));
        if (!url) return out.append_null();
        if (in.size() == 3 && url->query) return append_parameter(out, *url->query, in.text(2));
        append_part(out, *url, in.text(1));
      });
}

struct UrlEncode {
  Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    std::string encoded;
    for (const char c : functions::make_valid_utf8(text)) {
      if (absl::ascii_isalnum(c) || absl::StrContains(" .-*_", c)) {
        encoded += c == ' ' ? '+' : c;
      } else {
        fmt::format_to(std::back_inserter(encoded), "%{:02X}", static_cast<uint8_t>(c));
      }
    }
    out = arena.copy(encoded);
    return Status::ok;
  }
};

struct UrlDecode {
  Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    std::string bytes;
    for (size_t i = 0; i < text.size(); ++i) {
      std::string byte(1, text[i] == '+' ? ' ' : text[i]);
      if (text[i] == '%') {
        if (i + 2 >= text.size() || !absl::HexStringToBytes(text.substr(i + 1, 2), &byte))
          return Status::failed;
        i += 2;
      }
      bytes += byte;
    }
    out = arena.copy(functions::make_valid_utf8(bytes));
    return Status::ok;
  }
  static Error error(const Failure& failure) {
    return {"CANNOT_DECODE_URL",
            fmt::format("In {}, each `%` needs two hexadecimal digits after it.",
                        to_string(failure.arguments[0]))};
  }
};

}  // namespace

void define_urls(Module& module) {
  const Resolve resolve = fixed_signature(
      {.parameters = {string, string, string}, .result = string, .gives_null = true}, 1);
  define_function(module, {"parse_url"}, resolve, bind_parse_url<false>);
  define_function(module, {"try_parse_url"}, resolve, bind_parse_url<true>);
  define_function<UrlEncode>(module, {"url_encode"}, {string}, string);
  define_function<UrlDecode>(module, {"url_decode"}, {string}, string);
  define_try_function(module, {"try_url_decode"},
                      fixed_signature({.parameters = {string}, .result = string}),
                      kernel_of<UrlDecode>);
}

}  // namespace graft::regex

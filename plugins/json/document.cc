#include "graft/plugins/json/document.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <simdjson.h>

#include <vector>

#include "graft/algebra/interfaces/text_format.h"

namespace graft::json {
namespace {

namespace ondemand = simdjson::ondemand;

bool skip_digits(std::string_view& text) {
  const auto count =
      std::ranges::find_if_not(text, [](char c) { return c >= '0' && c <= '9'; }) - text.begin();
  text.remove_prefix(count);
  return count > 0;
}

std::optional<Kind> kind_of_number(std::string_view text, const Leniency& leniency) {
  absl::ConsumePrefix(&text, "-");
  const bool padded = text.size() > 1 && text[0] == '0' && absl::ascii_isdigit(text[1]);
  if ((padded && !leniency.leading_zeros) || !skip_digits(text)) return std::nullopt;
  if (text.empty()) return Kind::integer;
  if (absl::ConsumePrefix(&text, ".") && !skip_digits(text)) return std::nullopt;
  if (absl::ConsumePrefix(&text, "e") || absl::ConsumePrefix(&text, "E")) {
    if (!absl::ConsumePrefix(&text, "-")) absl::ConsumePrefix(&text, "+");
    if (!skip_digits(text)) return std::nullopt;
  }
  return text.empty() ? std::optional(Kind::real) : std::nullopt;
}

std::optional<Kind> kind_of_word(std::string_view word, const Leniency& leniency) {
  if (const auto number = kind_of_number(word, leniency)) return number;
  if (word == "null") return Kind::null;
  if (word == "true" || word == "false") return Kind::boolean;
  return leniency.non_numbers && is_non_number(word) ? std::optional(Kind::real) : std::nullopt;
}

}  // namespace

bool is_non_number(std::string_view text) {
  constexpr std::array words = {"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"};
  return std::ranges::find(words, text) != words.end();
}

Leniency Leniency::parse(const Options& options) {
  const OptionReader read{options};
  return {.single_quotes = read.flag("allowsinglequotes", true),
          .non_numbers = read.flag("allownonnumericnumbers", true),
          .control_characters = read.flag("allowunquotedcontrolchars"),
          .comments = read.flag("allowcomments"),
          .unquoted_names = read.flag("allowunquotedfieldnames"),
          .leading_zeros = read.flag("allownumericleadingzeros"),
          .any_escape = read.flag("allowbackslashescapinganycharacter")};
}

class DocumentParser::State {
 public:
  explicit State(Leniency leniency) : leniency_(leniency) {}

  const Item* parse(std::string_view text) {
    return read(text) || read(standardized(text, leniency_)) ? items_.data() : nullptr;
  }

 private:
  // As an array's first element, a scalar is read like any other value, and what follows is not.
  bool read(std::string_view text) {
    // The `!` keeps the bracket from closing an array that the text leaves open.
    constexpr std::string_view closer = " !]";
    items_.clear();
    has_escapes_ = text.find('\\') != std::string_view::npos;
    padded_.assign(1, '[').append(text).append(closer).append(simdjson::SIMDJSON_PADDING, ' ');
    ondemand::document document;
    ondemand::array wrapper;
    ondemand::value first;
    if (parser_.iterate(padded_.data(), 1 + text.size() + closer.size(), padded_.size())
            .get(document) ||
        document.get_array().get(wrapper)) {
      return false;
    }
    for (auto element : wrapper) return !element.get(first) && add(first, {}, 0);
    return false;
  }

  bool add(ondemand::value value, std::string_view key, int depth) {
    const std::string_view token = absl::StripTrailingAsciiWhitespace(value.raw_json_token());
    const size_t index = items_.size();
    Item& item = items_.emplace_back();
    item.text = token;
    item.key = key;
    if (token.starts_with('"')) {
      item.kind = Kind::string;
      item.text = token.substr(1, token.size() - 2);
      return !has_escapes_ || !value.get_string(true).get(item.text);
    }
    if (token != "[" && token != "{") {
      const auto kind = kind_of_word(token, leniency_);
      item.kind = kind.value_or(Kind::null);
      return kind.has_value();
    }
    item.kind = token == "[" ? Kind::array : Kind::object;
    if (depth == max_depth ||
        !(token == "[" ? add_elements(value, depth + 1) : add_members(value, depth + 1))) {
      return false;
    }
    items_[index].span = static_cast<uint32_t>(items_.size() - index);
    return true;
  }

  bool add_elements(ondemand::value value, int depth) {
    ondemand::array array;
    if (value.get_array().get(array)) return false;
    for (auto result : array) {
      ondemand::value element;
      if (result.get(element) || !add(element, {}, depth)) return false;
    }
    return true;
  }

  bool add_members(ondemand::value value, int depth) {
    ondemand::object object;
    if (value.get_object().get(object)) return false;
    for (auto result : object) {
      ondemand::field member;
      if (std::move(result).get(member)) return false;
      std::string_view key = member.escaped_key();
      if (has_escapes_ && member.unescaped_key(true).get(key)) return false;
      if (!add(member.value(), key, depth)) return false;
    }
    return true;
  }

  Leniency leniency_;
  ondemand::parser parser_;
  bool has_escapes_ = false;
  std::string padded_;
  std::vector<Item> items_;
};

DocumentParser::DocumentParser(Leniency leniency) : state_(std::make_unique<State>(leniency)) {}
DocumentParser::~DocumentParser() = default;
const Item* DocumentParser::parse(std::string_view text) { return state_->parse(text); }

}  // namespace graft::json

#include "graft/plugins/json/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <simdjson.h>

#include <algorithm>
#include <new>

namespace graft::json {
namespace {

static_assert(allocation_padding >= simdjson::SIMDJSON_PADDING);

const uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

// The text ends inside a string.
std::string_view without_open_string(std::string_view text) {
  for (;;) {
    text = text.substr(0, text.rfind('"'));
    const size_t backslashes = text.size() - (text.find_last_not_of('\\') + 1);
    if (backslashes % 2 == 0) return text;
  }
}

bool is_in_word(char c) {
  return absl::ascii_isalnum(c) || !absl::ascii_isascii(c) || absl::StrContains("_$@#*+-.", c);
}

}  // namespace

size_t skip_space(std::string_view text, size_t offset, const Leniency& leniency) {
  for (;;) {
    while (offset < text.size() && is_space(text[offset])) ++offset;
    if (!leniency.comments) return offset;
    const std::string_view opener = text.substr(offset, 2);
    if (opener != "//" && opener != "/*") return offset;
    const std::string_view closer = opener == "//" ? "\n" : "*/";
    const size_t end = text.find(closer, offset + 2);
    if (end == std::string_view::npos) return opener == "//" ? text.size() : offset;
    offset = end + closer.size();
  }
}

Indexer::Indexer() {
  if (simdjson::get_active_implementation()->create_dom_parser_implementation(0, 1, simdjson_)) {
    throw std::bad_alloc();
  }
}

Indexer::~Indexer() = default;

std::span<const uint32_t> Indexer::index(std::string_view text) {
  if (text.size() > simdjson_->capacity() && simdjson_->set_capacity(text.size() * 5 / 4))
    return {};
  const auto run = [&] {
    return simdjson_->stage1(bytes_of(text), text.size(), simdjson::stage1_mode::regular);
  };
  // A block of a file can end anywhere, and after a closing bracket is seldom inside a string.
  text = text.substr(0, text.find_last_of("}]") + 1);
  simdjson::error_code error = run();
  if (error == simdjson::UNCLOSED_STRING) {
    text = without_open_string(text);
    error = run();
  }
  if (error) return {};
  const uint32_t* starts = simdjson_->structural_indexes.get();
  size_t count = simdjson_->n_structural_indexes;
  while (count > 0 && text[starts[count - 1]] != '}' && text[starts[count - 1]] != ']') --count;
  return {starts, count + 1};
}

bool Indexer::unescape(std::string_view& text) {
  // No string grows, so one value's strings fit in the size of the text.
  if (capacity_ < text_size_) strings_ = allocate<char>(capacity_ = text_size_ * 5 / 4);
  char* start = strings_.get() + used_;
  const uint8_t* end = simdjson_->parse_string(bytes_of(text), reinterpret_cast<uint8_t*>(start),
                                               /*allow_replacement=*/true);
  if (!end) return false;
  text = {start, reinterpret_cast<const char*>(end)};
  used_ += text.size();
  return true;
}

const char* IndexedTokens::first_escape(std::string_view text, const char* from) {
  return text.data() + std::min(text.find('\\', from - text.data()), text.size());
}

char LenientTokens::peek() {
  at_ = skip_space(text_, at_, *leniency_);
  return at_ < text_.size() ? text_[at_] : '\0';
}

bool LenientTokens::skip(char mark) {
  if (peek() != mark) return false;
  ++at_;
  return true;
}

std::string_view LenientTokens::word() {
  const char* start = position();
  while (at_ < text_.size() && is_in_word(text_[at_])) ++at_;
  return {start, position()};
}

bool LenientTokens::string(std::string_view& text) {
  const char quote = text_[at_];
  const size_t start = ++at_;
  bool has_escapes = false;
  for (; at_ < text_.size() && text_[at_] != quote; ++at_) {
    if (static_cast<uint8_t>(text_[at_]) < ' ' && !leniency_->control_characters) {
      return fail(text_[at_] == '\n' || text_[at_] == '\r'
                      ? "a string is still open at the end of the line"
                      : "a string holds a control character (see allowUnquotedControlChars)");
    }
    if (text_[at_] == '\\' && at_ + 1 < text_.size()) {
      has_escapes = true;
      ++at_;
    }
  }
  if (at_ == text_.size()) return fail("a string is not closed");
  text = text_.substr(start, at_++ - start);
  return !has_escapes || unescape(text) ||
         fail("a string holds an invalid escape (see allowBackslashEscapingAnyCharacter)",
              text_.data() + start - 1);
}

// simdjson gets the string in its standard form.
bool LenientTokens::unescape(std::string_view& text) {
  std::string standard;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      const char next = text[++i];
      const bool is_plain = (leniency_->any_escape || (next == '\'' && leniency_->single_quotes)) &&
                            !absl::StrContains("\"\\/bfnrtu", next);
      if (!is_plain) standard += '\\';
    } else if (text[i] == '"') {
      standard += '\\';
    }
    standard += text[i];
  }
  text = standard.append(allocation_padding, '"');
  return indexer_->unescape(text);
}

bool LenientTokens::name(std::string_view& text) {
  if (starts_string(peek())) return string(text);
  if (!leniency_->unquoted_names) return false;
  text = word();
  return !text.empty();
}

bool LenientTokens::fail(std::string_view cause, const char* place) {
  if (!error_.cause.empty()) return false;
  const std::string_view rest = text_.substr(at_, 2);
  error_ = {.offset = place ? static_cast<size_t>(place - text_.data()) : at_,
            .cause = cause,
            .at_end = rest.empty() || (leniency_->comments && (rest == "/" || rest == "/*"))};
  return false;
}

}  // namespace graft::json

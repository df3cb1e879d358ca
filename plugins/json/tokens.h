#pragma once

// Two ways to cut text into tokens, for the one grammar in document.cc. simdjson's index is the
// quick one. What that refuses is read a byte at a time, which allows Spark's extensions and finds
// the place of a fault. skeleton.h is a short cut past both.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "graft/algebra/data/memory.h"
#include "graft/plugins/json/document.h"

namespace simdjson::internal {
class dom_parser_implementation;
}  // namespace simdjson::internal

namespace graft::json {

inline bool is_space(char c) {
  return static_cast<uint8_t>(c) <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

// The first stage of simdjson, and its unescaping. Its later stages do not fit: they round or
// refuse long numbers, and cannot go on after a malformed record.
class Indexer {
 public:
  Indexer();
  ~Indexer();

  // Where the tokens start, up to the last closing bracket, and then an offset after that. There
  // are none if the text is far from standard.
  std::span<const uint32_t> index(std::string_view text);

  // The strings to come are those of a text of this size.
  void reserve_strings(size_t text_size) { text_size_ = text_size; }
  // Frees the room of the strings unescaped so far.
  void forget_strings() { used_ = 0; }
  // `text` lies between double quotes, and is no longer than a string of that text.
  bool unescape(std::string_view& text);

 private:
  std::unique_ptr<simdjson::internal::dom_parser_implementation> simdjson_;
  size_t text_size_ = 0;
  std::shared_ptr<char[]> strings_;
  size_t capacity_ = 0;
  size_t used_ = 0;
};

class IndexedTokens {
 public:
  // `escape` is the first backslash from `at` on, or the text's end.
  IndexedTokens(std::string_view text, const uint32_t* at, const uint32_t* end, const char* escape,
                Indexer& indexer)
      : text_(text), at_(at), end_(end), escape_(escape), indexer_(&indexer) {}

  char peek() const { return *position(); }
  const char* position() const { return text_.data() + *at_; }
  bool skip(char mark) {
    if (peek() != mark) return false;
    ++at_;
    return true;
  }
  const char* after_mark() const { return text_.data() + at_[-1] + 1; }
  // The last token is a closing bracket, so only after one can there be none left.
  bool is_spent() const { return at_ == end_; }

  std::string_view word() {
    const char* start = position();
    ++at_;
    const char* end = position();
    while (is_space(end[-1])) --end;
    return {start, end};
  }
  bool starts_string(char c) const { return c == '"'; }
  bool string(std::string_view& text) {
    const std::string_view quoted = word();
    text = {quoted.data() + 1, quoted.size() - 2};
    if (escape_ >= text.end()) [[likely]]
      return true;
    escape_ = first_escape(text_, quoted.end());
    std::string_view plain = text;
    const bool is_valid = indexer_->unescape(plain);
    text = plain;
    return is_valid;
  }
  bool name(std::string_view& text) { return peek() == '"' && string(text); }
  // Checks nothing. False if the value takes the last token, which leaves none to close its object.
  bool skip_value() {
    for (int depth = 0;;) {
      if (at_ + 1 >= end_) return false;
      // `[` and `]` differ from `{` and `}` in this bit only.
      const int mark = peek() | 0x20;
      ++at_;
      depth += int{mark == '{'} - int{mark == '}'};
      if (depth <= 0) break;
    }
    if (escape_ < position()) [[unlikely]]
      escape_ = first_escape(text_, position());
    return true;
  }
  // The other reader will say why.
  bool fail(std::string_view /*cause*/, const char* /*place*/ = nullptr) const { return false; }

  const uint32_t* at() const { return at_; }
  static const char* first_escape(std::string_view text, const char* from);

 private:
  std::string_view text_;
  const uint32_t* at_;
  const uint32_t* end_;
  const char* escape_;
  Indexer* indexer_;
};

class LenientTokens {
 public:
  LenientTokens(std::string_view text, size_t offset, const Leniency& leniency, Indexer& indexer)
      : text_(text), at_(offset), leniency_(&leniency), indexer_(&indexer) {}

  char peek();
  const char* position() const { return text_.data() + at_; }
  bool skip(char mark);
  const char* after_mark() const { return position(); }
  bool is_spent() const { return false; }

  std::string_view word();
  bool starts_string(char c) const { return c == '"' || (c == '\'' && leniency_->single_quotes); }
  bool string(std::string_view& text);
  bool name(std::string_view& text);
  // Keeps the first cause.
  bool fail(std::string_view cause, const char* place = nullptr);

  const SyntaxError& error() const { return error_; }

 private:
  bool unescape(std::string_view& text);

  std::string_view text_;
  size_t at_;
  const Leniency* leniency_;
  Indexer* indexer_;
  SyntaxError error_;
};

}  // namespace graft::json

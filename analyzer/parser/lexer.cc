#include "graft/analyzer/parser/lexer.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <array>
#include <charconv>
#include <optional>

namespace graft::parser {
namespace {

bool is_digit(char c) { return absl::ascii_isdigit(c); }
bool is_word_part(char c) { return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c); }
bool is_quote(char c) { return c == '\'' || c == '"'; }

// Takes exactly `digits` digits after `prefix` from the front of `text`, or takes nothing.
std::optional<uint32_t> take_code(std::string_view& text, std::string_view prefix, size_t digits,
                                  int base) {
  if (!text.starts_with(prefix) || text.size() < prefix.size() + digits) return std::nullopt;
  const char* first = text.data() + prefix.size();
  uint32_t code = 0;
  if (std::from_chars(first, first + digits, code, base).ptr != first + digits) return std::nullopt;
  text.remove_prefix(prefix.size() + digits);
  return code;
}

std::optional<uint32_t> take_code_point(std::string_view& text) {
  if (text.starts_with("\\0") || text.starts_with("\\1")) return take_code(text, "\\", 3, 8);
  if (text.starts_with("\\U")) return take_code(text, "\\U", 8, 16);
  const auto code = take_code(text, "\\u", 4, 16);
  if (!code || *code >> 10 != 0xD800 >> 10) return code;
  std::string_view rest = text;
  const auto low = take_code(rest, "\\u", 4, 16);
  if (!low || *low >> 10 != 0xDC00 >> 10) return code;
  text = rest;
  return 0x10000 + ((*code & 0x3FF) << 10) + (*low & 0x3FF);
}

void append_utf8(uint32_t code, std::string& out) {
  if (code > 0x10FFFF || code >> 11 == 0xD800 >> 11) code = '?';
  static constexpr std::array<uint32_t, 4> leads = {0x00, 0xC0, 0xE0, 0xF0};
  int following = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  out += static_cast<char>(leads[following] | code >> (6 * following));
  while (following-- > 0) out += static_cast<char>(0x80 | (code >> (6 * following) & 0x3F));
}

void take_escape(std::string_view& text, std::string& out) {
  if (const auto code = take_code_point(text)) return append_utf8(*code, out);
  static constexpr std::string_view letters = "0bnrtZ";
  static constexpr std::array<char, 6> meanings = {'\0', '\b', '\n', '\r', '\t', '\x1A'};
  const char letter = text[1];
  text.remove_prefix(2);
  if (letter == '%' || letter == '_') out += '\\';  // left for LIKE to read
  const size_t known = letters.find(letter);
  out += known == std::string_view::npos ? letter : meanings[known];
}

}  // namespace

Token Lexer::next() {
  for (skip_space(); peek() == '/' && peek(1) == '*'; skip_space()) {
    const size_t begin = at_;
    if (!skip_comment()) return {TokenKind::unclosed_comment, source_.substr(begin)};
  }
  const size_t begin = at_;
  const TokenKind kind = scan();
  return {kind, source_.substr(begin, at_ - begin)};
}

bool Lexer::skip(std::string_view text) {
  if (peek() != text[0] || !source_.substr(at_).starts_with(text)) return false;
  at_ += text.size();
  return true;
}

void Lexer::skip_while(bool (*test)(char)) {
  while (test(peek())) ++at_;
}

void Lexer::skip_space() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::string_view no_break_space = "\xC2\xA0";
  while (true) {
    if (absl::ascii_isspace(peek())) {
      ++at_;
    } else if (skip("--")) {
      // A backslash carries the comment on to the next line.
      while (at_ < source_.size() && peek() != '\n' && peek() != '\r') {
        if (!skip("\\\n")) ++at_;
      }
    } else if (!skip(byte_order_mark) && !skip(no_break_space)) {
      return;
    }
  }
}

// Comments nest, but a hint inside one opens nothing.
bool Lexer::skip_comment() {
  at_ += 2;
  for (size_t depth = 1; depth > 0;) {
    if (at_ == source_.size()) return false;
    if (skip("*/")) {
      --depth;
    } else if (peek(2) != '+' && skip("/*")) {
      ++depth;
    } else {
      ++at_;
    }
  }
  return true;
}

TokenKind Lexer::scan() {
  if (at_ == source_.size()) return TokenKind::end;
  const char first = peek();
  if (is_quote(first) || first == '`') return scan_quoted(false);
  if ((first == 'r' || first == 'R') && is_quote(peek(1))) {
    ++at_;
    return scan_quoted(true);
  }
  if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return scan_number();
  if (is_word_part(first)) {
    skip_while(is_word_part);
    return TokenKind::word;
  }
  if (first == ',' || first == '(' || first == ')') {
    ++at_;
    return TokenKind::symbol;
  }
  // `>>` stays two tokens, since it may close two types.
  for (const std::string_view symbol :
       {"<=>", "<=", ">=", "<>", "!=", "==", "!<", "!>", "||", "|>", "::", "->", "=>", "<<"}) {
    if (skip(symbol)) return TokenKind::symbol;
  }
  ++at_;
  return TokenKind::symbol;
}

TokenKind Lexer::scan_quoted(bool raw) {
  const char quote = source_[at_++];
  const bool is_name = quote == '`';
  while (at_ < source_.size()) {
    const char c = source_[at_++];
    const bool escapes = !raw && (c == quote ? peek() == quote : c == '\\' && !is_name);
    if (escapes && at_ < source_.size()) {
      ++at_;
    } else if (c == quote) {
      return is_name ? TokenKind::quoted_name : TokenKind::string;
    }
  }
  return TokenKind::unclosed_quote;
}

// A name may start with digits, so `1d` is a number and `1day` a word.
TokenKind Lexer::scan_number() {
  const size_t begin = at_;
  skip_while(is_digit);
  const bool has_point = skip(".");
  skip_while(is_digit);
  const size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
  if (absl::ascii_tolower(peek()) == 'e' && is_digit(peek(1 + sign))) {
    at_ += 1 + sign;
    skip_while(is_digit);
  }
  const size_t digits_end = at_;
  skip_while(is_word_part);
  const std::string_view suffix = source_.substr(digits_end, at_ - digits_end);
  for (const std::string_view known : {"", "Y", "S", "L", "F", "D", "BD"}) {
    if (absl::EqualsIgnoreCase(suffix, known)) return TokenKind::number;
  }
  at_ = begin;
  if (has_point && skip(".")) return TokenKind::symbol;
  skip_while(is_word_part);
  return TokenKind::word;
}

std::string unquote(const Token& token) {
  std::string_view text = token.text;
  if (token.kind == TokenKind::word) return std::string(text);
  const char quote = text.back();
  if (text.front() != quote) return std::string(text.substr(2, text.size() - 3));  // raw
  text = text.substr(1, text.size() - 2);
  std::string out;
  while (!text.empty()) {
    if (text[0] == '\\' && token.kind == TokenKind::string) {
      take_escape(text, out);
    } else {
      out += text[0];
      text.remove_prefix(text[0] == quote ? 2 : 1);
    }
  }
  return out;
}

}  // namespace graft::parser

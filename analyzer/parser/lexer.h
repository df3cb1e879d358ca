#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "graft/algebra/interfaces/syntax.h"

namespace graft::parser {

// Splits text into tokens, passing over space, comments and hints. It refuses nothing, since the
// value in `SET key = value` may be any text.
class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}
  Token next();

 private:
  char peek(size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  bool skip(std::string_view text);
  void skip_while(bool (*test)(char));
  void skip_space();
  bool skip_comment();
  TokenKind scan();
  TokenKind scan_quoted(bool raw);
  TokenKind scan_number();

  std::string_view source_;
  size_t at_ = 0;
};

// What a string or a name stands for, without its quotes and escapes.
std::string unquote(const Token& token);

}  // namespace graft::parser

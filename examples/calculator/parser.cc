#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "formula.h"
#include "graft/trees/error.h"

namespace calculator {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Formula whole() {
    Formula formula = sum();
    if (peek() != '\0') fail("an operator");
    return formula;
  }

 private:
  static constexpr int max_depth = 200;

  Formula sum() {
    if (++depth_ > max_depth) fail("fewer nested parentheses");
    Formula left = product();
    while (peek() == '+' || peek() == '-') {
      left = text_[at_++] == '+' ? Sum(left, product()) : Difference(left, product());
    }
    --depth_;
    return left;
  }

  Formula product() {
    Formula left = factor();
    while (accept('*')) left = Product(left, factor());
    return left;
  }

  Formula factor() {
    if (accept('(')) return then(sum(), ')');
    if (absl::ascii_isdigit(peek())) {
      double value = 0;
      const auto in_number = [](unsigned char c) { return absl::ascii_isdigit(c) || c == '.'; };
      if (!absl::SimpleAtod(take_while(in_number), &value)) fail("at most one decimal point");
      return Number(value);
    }
    const std::string word = name("a number, a name or `(`");
    if (word == "d" && accept('(')) {
      const Formula of = then(sum(), ',');
      return Derivative(of, then(name("a name"), ')'));
    }
    if (word == "let" && accept('(')) {
      const std::string defined = then(name("a name"), ',');
      const Formula value = then(sum(), ',');
      return Let(defined, value, then(sum(), ')'));
    }
    return Variable(word);
  }

  std::string name(const std::string& expected) {
    if (!absl::ascii_isalpha(peek())) fail(expected);
    return take_while(absl::ascii_isalnum);
  }

  std::string take_while(bool (*test)(unsigned char)) {
    std::string taken;
    while (at_ < text_.size() && test(text_[at_])) taken += text_[at_++];
    return taken;
  }

  template <class T>
  T then(T parsed, char mark) {
    if (!accept(mark)) fail(std::string{'`', mark, '`'});
    return parsed;
  }

  bool accept(char mark) {
    if (peek() != mark) return false;
    ++at_;
    return true;
  }

  char peek() {
    take_while(absl::ascii_isspace);
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  [[noreturn]] void fail(const std::string& expected) const {
    throw graft::Error("SYNTAX_ERROR",
                       absl::StrCat("Expected ", expected, " at column ", at_ + 1, "."));
  }

  std::string_view text_;
  size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Formula parse(std::string_view text) { return Parser(text).whole(); }

}  // namespace calculator

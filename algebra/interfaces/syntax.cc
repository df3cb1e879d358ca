#include "graft/algebra/interfaces/syntax.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "graft/trees/error.h"

namespace graft {
namespace {

bool is_word(std::string_view text) {
  return !absl::ascii_isdigit(text.front()) &&
         std::ranges::all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

}  // namespace

bool SqlCursor::at(std::string_view text, size_t ahead) const {
  return absl::EqualsIgnoreCase(peek(ahead).text, text);
}

bool SqlCursor::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void SqlCursor::expect(std::string_view text) {
  if (!accept(text)) fail(fmt::format("`{}`", text));
}

void claim_keyword(Module& module, std::string_view keyword, Syntax syntax) {
  const std::vector<std::string_view> words = absl::StrSplit(keyword, ' ', absl::SkipEmpty());
  if (words.empty() || !std::ranges::all_of(words, is_word)) {
    throw Error("CANNOT_LOAD_PLUGIN",
                fmt::format("The module {} claims `{}`, but a keyword is made of words.",
                            module.name(), keyword));
  }
  module.provide(absl::StrJoin(words, " "), std::make_shared<Keyword>(std::move(syntax)));
}

}  // namespace graft

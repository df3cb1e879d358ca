// sentences. Its boundaries follow Java's BreakIterator, whose rules are not Unicode's:
// `well-known` is one word. They are the same for every language.

#include <unicode/uchar.h>

#include "graft/plugins/functions/row_arguments.h"
#include "graft/plugins/functions/strings/code_points.h"
#include "graft/plugins/regex/families.h"
#include "graft/plugins/regex/matcher.h"

namespace graft::regex {
namespace {

std::string word_pattern() {
  const std::string word = fmt::format(R"((?:{0}+(?:[\p{{Pd}}\p{{Pc}}\xAD\u2027"'.]{0}+)*))",
                                       R"([\p{L}\p{M}&&[^\p{IsHan}\u3041-\u30FE]])");
  const std::string number = R"((?:\p{N}+(?:["',.\u066B]\p{N}+)*))";
  return fmt::format(R"([\p{{Sc}}#.]?(?:{0}|{1})+|\p{{IsHan}}+|[\u3041-\u309E]+|[\u30A1-\u30FE]+)",
                     word, number + "[%&¢‰‱]?");
}

// A full stop ends a sentence only before a space and a letter that is not in lower case.
constexpr std::string_view sentence_end =
    R"([!?\u3002\uFF01\uFF1F][!?.\p{Pe}\p{Pf}"']*\s*|\u2029|)"
    R"([.\uFF0E][.\p{Pe}\p{Pf}"']*\s+(?=[\p{Ps}\p{Pi}"']*[\p{L}&&[^\p{Ll}]])|\z)";

KernelPtr bind_sentences(const Binding& binding) {
  return builder_kernel(
      binding, Nulls::passed_in,
      [end = std::make_shared<const Regex>(sentence_end),
       word = std::make_shared<const Regex>(word_pattern())](ColumnBuilder& out, auto columns,
                                                             size_t row) {
        const functions::RowArguments in{columns, row};
        if (in.is_null(0)) return out.append_null();
        Matcher ends(*end);
        Matcher words(*word);
        ends.start(in.text(0));
        for (size_t start = 0; start < ends.text().size() && ends.next(); start = ends.end()) {
          for (words.start(ends.text().substr(start, ends.end() - start)); words.next();) {
            std::string_view rest = words.group();
            if (u_isalnum(functions::take_code(rest)))
              out.child(0).child(0).append_string(words.group());
          }
          out.child(0).close_row();
        }
        out.close_row();
      });
}

}  // namespace

void define_sentences(Module& module) {
  const DataType text = TypeId::string;
  define_function(module, {"sentences"},
                  fixed_signature({.parameters = {text, text, text},
                                   .result = DataType::array(DataType::array(text)),
                                   .strict = false},
                                  2),
                  bind_sentences);
}

}  // namespace graft::regex

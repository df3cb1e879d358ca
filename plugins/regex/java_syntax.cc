#include "graft/plugins/regex/java_syntax.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <charconv>

#include "graft/plugins/functions/strings/code_points.h"
#include "graft/plugins/regex/classes.h"
#include "graft/trees/error.h"

namespace graft::regex {
namespace {

constexpr int max_depth = 90;  // ICU's parser has a stack of 100
constexpr int re2_max_count = 1000;

// `\Q...\E` as escapes of single characters, which is Java's first step too.
std::string without_quotes(std::string_view pattern) {
  std::string out;
  for (bool quoted = false; !pattern.empty();) {
    if (absl::ConsumePrefix(&pattern, quoted ? "\\E" : "\\Q")) {
      quoted = !quoted;
    } else if (quoted) {
      out += fmt::format("\\x{{{:X}}}", functions::take_code(pattern));
    } else {
      const std::string_view piece = pattern.substr(0, pattern[0] == '\\' ? 2 : 1);
      out += piece;
      pattern.remove_prefix(piece.size());
    }
  }
  return out;
}

// The methods that return a bool say whether what they read may match the empty string.
class Translator {
 public:
  explicit Translator(std::string_view pattern)
      : pattern_(pattern),
        unquoted_(without_quotes(functions::make_valid_utf8(pattern))),
        rest_(unquoted_) {}

  Translation run() {
    alternatives();
    check(rest_.empty(), "has a `)` without a `(`");
    return std::move(out_);
  }

 private:
  void check(bool holds, std::string_view problem) const {
    if (holds) return;
    throw Error("INVALID_PARAMETER_VALUE.PATTERN",
                fmt::format("The regular expression '{}' {}.", pattern_, problem));
  }
  [[noreturn]] static void refuse(std::string_view what) {
    throw Error("UNSUPPORTED_FEATURE",
                fmt::format("Graft does not support {} in a regular expression.", what));
  }
  void descend() {
    if (++depth_ > max_depth) refuse(fmt::format("more than {} levels of brackets", max_depth));
  }

  bool at(std::string_view text) {
    while (flags_.comments && !rest_.empty() &&
           (rest_[0] == '#' || absl::ascii_isspace(rest_[0]))) {
      const size_t end =
          rest_[0] == '#' ? rest_.find_first_of(flags_.unix_lines ? "\n" : "\r\n") : 1;
      rest_.remove_prefix(std::min(end, rest_.size()));
    }
    return rest_.starts_with(text);
  }
  bool at_end() { return at("") && rest_.empty(); }
  bool accept(std::string_view text) { return at(text) && absl::ConsumePrefix(&rest_, text); }
  int32_t take() {
    check(!rest_.empty(), "ends too early");
    return functions::take_code(rest_);
  }
  std::string_view take_until(char end) {
    const std::string_view text = rest_.substr(0, rest_.find(end));
    check(text.size() < rest_.size(), fmt::format("lacks a `{}`", end));
    rest_.remove_prefix(text.size() + 1);
    return text;
  }
  int32_t number(int base, size_t least, size_t most) {
    const std::string_view digits = rest_.substr(0, most);
    int32_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    check(error == std::errc{} && digits[0] != '-' &&
              std::cmp_greater_equal(end - digits.begin(), least),
          "has a bad number in an escape or in `{}`");
    rest_.remove_prefix(end - digits.begin());
    return value;
  }

  void emit(std::string_view text, Linear linear = Linear::always) { emit(text, text, linear); }
  void emit(std::string_view for_re2, std::string_view for_icu, Linear linear) {
    out_.for_re2 += for_re2;
    out_.for_icu += for_icu;
    out_.linear = std::min(out_.linear, linear);
  }

  void make_atomic(size_t start) {
    out_.for_icu.insert(start, "(?>");
    emit(")", Linear::never);
  }

  bool alternatives() {
    bool any_empty = false;
    while (true) {
      bool empty = true;
      while (!at_end() && !at("|") && !at(")")) empty &= repeated();
      any_empty |= empty;
      if (!accept("|")) return any_empty;
      emit("|");
      ++choices_;
    }
  }

  bool repeated() {
    const size_t start = out_.for_icu.size();
    const auto [choices, breaks, grouped] = std::tuple(choices_, breaks_, at("("));
    const bool empty = atom();
    // Java never comes back to a round of a loop whose only choice is in a `\R`.
    if (breaks_ > breaks && choices_ == choices &&
        (at("*") || at("+") || at("{") || (at("?") && !grouped))) {
      make_atomic(start);
    }
    if (out_.for_icu.size() == start) return true;  // it only set flags
    int32_t least = at("+") ? 1 : 0;
    int32_t most = at("?") ? 1 : -1;
    if (accept("{")) {
      most = least = number(10, 1, 10);
      if (accept(",")) most = at("}") ? -1 : number(10, 1, 10);
      check(accept("}") && (most < 0 || most >= least), "has a bad count in `{}`");
      emit(most < 0 ? fmt::format("{{{},}}", least) : fmt::format("{{{},{}}}", least, most));
    } else if (accept("*") || accept("+") || accept("?")) {
      // Only ICU's counted loops all stop after a round that matches nothing.
      const std::string counted = fmt::format("{{{},}}", least);
      emit(most == 1 ? "?" : empty ? counted : least == 1 ? "+" : "*");
    } else {
      return empty;
    }
    if (least != most) ++choices_;
    // RE2 leaves a loop at another point than a backtracking matcher, once a round matches nothing.
    if ((empty && most != 1) || std::max(least, most) > re2_max_count) emit("", Linear::never);
    if (accept("?")) {
      emit("?");
    } else if (accept("+")) {
      make_atomic(start);  // ICU's own possessive loops may never end
    }
    return empty || least == 0;
  }

  bool atom() {
    check(!at("*") && !at("+") && !at("?"), "has nothing before a `*`, `+` or `?`");
    if (accept("(")) return group();
    if (accept("[")) {
      emit(spell(bracketed()));
    } else if (accept(".")) {
      emit(spell((flags_.dot_all ? CharacterSet() : line_breaks(flags_)).complement()));
    } else if (accept("\\R")) {
      ++breaks_;
      emit(R"((?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}]))");
    } else if (at("{")) {
      emit("(?:)");  // Java lets a count apply to nothing
      return true;
    } else if (anchor() || back_reference()) {
      return true;
    } else if (const auto set = class_escape()) {
      emit(spell(*set));
    } else {
      const int32_t code = character();
      emit(spell(character_range(code, code, flags_)));
    }
    return false;
  }

  bool group() {
    const Flags outside = flags_;
    bool looks = false;
    if (!accept("?")) {
      out_.groups.emplace_back();
      emit("(");
    } else if (at("=") || at("!") || at("<=") || at("<!") || at(">")) {
      looks = !at(">");
      emit(accept("<") ? "(?<" : "(?", Linear::never);
      emit(std::string(1, static_cast<char>(take())));
    } else if (accept("<")) {
      const std::string_view name = take_until('>');
      check(!name.empty() && absl::ascii_isalpha(name[0]) &&
                std::ranges::all_of(name, absl::ascii_isalnum) &&
                std::ranges::count(out_.groups, name) == 0,
            "has a bad or repeated name for a group");
      out_.groups.emplace_back(name);
      emit("(");
    } else {
      read_flags();
      if (accept(")")) return true;
      check(accept(":"), "has an unknown flag or kind of group");
      emit("(?:");
    }
    descend();
    const bool empty = alternatives();
    --depth_;
    check(accept(")"), "lacks a `)`");
    emit(")");
    flags_ = outside;
    return empty || looks;
  }

  void read_flags() {
    static constexpr std::pair<std::string_view, bool Flags::*> letters[] = {
        {"i", &Flags::ignore_case},    {"d", &Flags::unix_lines},   {"m", &Flags::multiline},
        {"s", &Flags::dot_all},        {"u", &Flags::unicode_case}, {"x", &Flags::comments},
        {"U", &Flags::unicode_classes}};
    for (bool on = true; true;) {
      if (on && accept("-")) on = false;
      const auto* found =
          std::ranges::find_if(letters, [&](const auto& letter) { return accept(letter.first); });
      if (found == std::end(letters)) return;
      flags_.*found->second = on;
      if (found->first == "U") flags_.unicode_case = on;
    }
  }

  bool anchor() {
    for (const std::string_view lacking : {"\\G", "\\X", "\\b{g}"}) {
      if (at(lacking)) refuse(fmt::format("`{}`", lacking));
    }
    const auto assertion = [&](std::string_view for_re2, std::string_view for_icu, Linear linear) {
      emit(fmt::format("(?:{})", for_re2), fmt::format("(?:{})", for_icu), linear);
      return true;
    };
    // `\r\n` is one line break, which nothing matches inside of.
    const std::string_view whole = flags_.unix_lines ? "" : R"((?!(?<=\r)\n))";
    const auto line_break = [&] { return spell(line_breaks(flags_)); };
    if (flags_.multiline && accept("^")) {
      return assertion("", fmt::format(R"((?!\z)(?:\A|(?<={}){}))", line_break(), whole),
                       Linear::never);
    }
    if (flags_.multiline && accept("$")) {
      return assertion("", fmt::format(R"(\z|{}(?={}))", whole, line_break()), Linear::never);
    }
    if (accept("^") || accept("\\A")) return assertion("\\A", "\\A", Linear::always);
    if (accept("\\z")) return assertion("\\z", "\\z", Linear::always);
    if (accept("$") || accept("\\Z")) {
      const std::string_view pair = flags_.unix_lines ? "" : R"(\r\n|)";
      return assertion("\\z", fmt::format(R"(\z|{}(?=(?:{}{})\z))", whole, pair, line_break()),
                       Linear::on_plain_text);
    }
    const bool boundary = accept("\\b");
    if (!boundary && !accept("\\B")) return false;
    // Up to Java 18, the letters of every script make words, with the marks that follow them.
    std::string before = R"([\p{L}\p{Nd}_]|[\p{L}\p{Nd}]\p{Mn}{1,8})";
    std::string after = R"([\p{L}\p{Nd}_]|(?<=[\p{L}\p{Nd}]\p{Mn}{0,8})\p{Mn})";
    if (flags_.unicode_classes)
      before = after = spell(shorthand_class('w', flags_).value_or(CharacterSet()));
    return assertion(boundary ? "\\b" : "\\B",
                     fmt::format("(?<={0})(?{2}{1})|(?<!{0})(?{3}{1})", before, after,
                                 boundary ? '!' : '=', boundary ? '=' : '!'),
                     Linear::on_plain_text);
  }

  bool back_reference() {
    size_t group = 0;
    if (accept("\\k<")) {
      group = std::ranges::find(out_.groups, take_until('>')) - out_.groups.begin();
      check(group > 0 && group < out_.groups.size(), "names a group that it does not have");
    } else if (at("\\") && rest_.size() > 1 && rest_[1] >= '1' && rest_[1] <= '9') {
      take();
      // Further digits count while there is such a group.
      do {
        group = group * 10 + take() - '0';
      } while (!rest_.empty() && absl::ascii_isdigit(rest_[0]) &&
               group * 10 + rest_[0] - '0' < out_.groups.size());
    } else {
      return false;
    }
    out_.needs_ascii |= flags_.ignore_case;
    emit(fmt::format("(?{}:\\{})", flags_.ignore_case ? "i" : "", group), Linear::never);
    return true;
  }

  // After the `[`. A `^` negates the whole, and `&&` binds less tightly than a union.
  CharacterSet bracketed() {
    descend();
    const bool negated = absl::ConsumePrefix(&rest_, "^");
    CharacterSet all = CharacterSet().complement();
    std::optional<CharacterSet> part;
    for (bool first = true; first || !accept("]"); first = false) {
      check(!at_end(), "lacks a `]`");
      if (accept("&&")) {
        if (!part || at("]") || at("&")) refuse("`&&` without a class on each side");
        all.retainAll(*part);
        part.reset();
      } else {
        part = class_member().addAll(part.value_or(CharacterSet()));
      }
    }
    --depth_;
    if (part) all.retainAll(*part);
    return negated ? all.complement() : all;
  }

  CharacterSet class_member() {
    if (accept("[")) return bracketed();
    if (auto set = class_escape()) return *std::move(set);
    const int32_t first = character();
    const int32_t last = !at("-]") && !at("-[") && accept("-") ? character() : first;
    check(first <= last, "has a range that runs backwards");
    return character_range(first, last, flags_);
  }

  std::optional<CharacterSet> class_escape() {
    if (!at("\\") || rest_.size() < 2) return std::nullopt;
    const bool negated = accept("\\P");
    if (!negated && !accept("\\p")) {
      auto set = shorthand_class(rest_[1], flags_);
      if (set) rest_.remove_prefix(2);
      return set;
    }
    const std::string name =
        accept("{") ? std::string(take_until('}')) : std::string(1, static_cast<char>(take()));
    auto set = named_class(name, flags_);
    check(set.has_value(), fmt::format("has the unknown property `{}`", name));
    if (set && negated) set->complement();
    return set;
  }

  int32_t character() {
    if (!accept("\\")) return take();
    const int32_t code = take();
    if (code > 'z' || !absl::ascii_isalnum(code)) return code;
    if (const size_t at = std::string_view("tnrfae").find(static_cast<char>(code));
        at != std::string_view::npos) {
      return "\t\n\r\f\a\x1B"[at];
    }
    if (code == 'c') return take() ^ '@';
    if (code == '0') return number(8, 1, !rest_.empty() && rest_[0] <= '3' ? 3 : 2);
    if (code == 'x') {
      if (!accept("{")) return number(16, 2, 2);
      const int32_t value = number(16, 1, 8);
      check(accept("}") && value <= UCHAR_MAX_VALUE, "has a bad `\\x{}`");
      return value;
    }
    if (code == 'u') {
      const int32_t unit = number(16, 4, 4);
      if (!U16_IS_LEAD(unit) || !absl::StartsWithIgnoreCase(rest_, "\\ud") || rest_.size() < 4 ||
          absl::ascii_tolower(rest_[3]) < 'c')
        return unit;
      rest_.remove_prefix(2);
      return U16_GET_SUPPLEMENTARY(unit, number(16, 4, 4));
    }
    check(code == 'N' && accept("{"), fmt::format("has the unknown escape `\\{:c}`", code));
    UErrorCode status = U_ZERO_ERROR;
    const int32_t named =
        u_charFromName(U_UNICODE_CHAR_NAME, std::string(take_until('}')).c_str(), &status);
    check(U_SUCCESS(status), "names an unknown character");
    return named;
  }

  std::string_view pattern_;
  std::string unquoted_;
  std::string_view rest_;
  Flags flags_;
  int depth_ = 0;
  int choices_ = 0;  // alternatives and open counts so far
  int breaks_ = 0;   // uses of `\R` so far
  Translation out_;
};

}  // namespace

Translation translate(std::string_view pattern) { return Translator(pattern).run(); }

}  // namespace graft::regex

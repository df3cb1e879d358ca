#include "graft/plugins/functions/formats/number_template.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/data/text.h"
#include "graft/trees/error.h"

namespace graft::functions {
namespace {

std::string_view take_while(std::string_view& text, std::string_view allowed) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(taken.size());
  return taken;
}

std::string digits_of(std::string_view text) {
  std::string digits;
  std::ranges::copy_if(text, std::back_inserter(digits), absl::ascii_isdigit);
  return digits;
}

}  // namespace

NumberTemplate::NumberTemplate(std::string_view format) {
  const auto check = [&](bool holds, std::string_view subclass, std::string_view problem) {
    if (holds) return;
    throw Error(fmt::format("INVALID_FORMAT.{}", subclass),
                fmt::format("The number format '{}' {}.", format, problem));
  };
  // One character for each token.
  const std::string tokens = absl::StrReplaceAll(
      absl::AsciiStrToUpper(format), {{"G", ","}, {"D", "."}, {"MI", "m"}, {"PR", "p"}});
  check(!tokens.empty(), "EMPTY", "is empty");
  check(tokens.find_first_not_of("09,.$Smp") == tokens.npos, "UNEXPECTED_TOKEN",
        "may hold only 0, 9, G, D, S, MI, PR, `$`, `,` and `.`");
  const size_t first_digit = tokens.find_first_of("09");
  check(first_digit != tokens.npos, "WRONG_NUM_DIGIT", "has no digit");
  if (const size_t dollar = tokens.find('$'); dollar != tokens.npos) {
    check(dollar < first_digit, "CUR_MUST_BEFORE_DIGIT", "has `$` after a digit");
    check(dollar < tokens.find('.'), "CUR_MUST_BEFORE_DEC", "has `$` after the point");
  }
  for (size_t at = tokens.find(','); at != tokens.npos; at = tokens.find(',', at + 1)) {
    check(at > 0 && absl::ascii_isdigit(tokens[at - 1]) && absl::ascii_isdigit(tokens[at + 1]),
          "CONT_THOUSANDS_SEPS", "needs a digit on each side of a separator");
    check(at < tokens.find('.'), "THOUSANDS_SEPS_MUST_BEFORE_DEC",
          "has a separator after the point");
  }
  for (const char once : std::string_view(".$Smp")) {
    check(std::ranges::count(tokens, once) <= 1, "WRONG_NUM_TOKEN",
          "repeats a sign, `$` or the point");
  }

  std::string_view rest = tokens;
  const auto sign = [&] {
    if (absl::ConsumePrefix(&rest, "S")) return Sign::plus_or_minus;
    return absl::ConsumePrefix(&rest, "m") ? Sign::minus : Sign::none;
  };
  leading_ = sign();
  dollar_ = absl::ConsumePrefix(&rest, "$");
  const std::string_view whole = take_while(rest, "09,");
  groups_ = absl::StrSplit(whole, ',', absl::SkipEmpty());
  whole_digits_ = static_cast<int>(digits_of(whole).size());
  point_ = absl::ConsumePrefix(&rest, ".");
  scale_ = static_cast<int>(take_while(rest, "09").size());
  trailing_ = sign();
  brackets_ = trailing_ == Sign::none && absl::ConsumePrefix(&rest, "p");
  check(rest.empty(), "UNEXPECTED_TOKEN",
        "must be in the order: sign, `$`, digits, then a sign or PR");
}

bool NumberTemplate::matches_groups(std::string_view whole) const {
  const std::vector<std::string_view> given = absl::StrSplit(whole, ',');
  if (given.size() > groups_.size()) return whole.empty();
  const size_t missing = groups_.size() - given.size();
  for (size_t i = 0; i < groups_.size(); ++i) {
    const size_t size = i < missing ? 0 : digits_of(given[i - missing]).size();
    if (groups_[i][0] == '0' ? size != groups_[i].size() : size > groups_[i].size()) return false;
  }
  return true;
}

std::optional<Int128> NumberTemplate::read(std::string_view text) const {
  constexpr std::string_view digit_run = "0123456789, \t\n\v\f\r";
  const bool opened = brackets_ && absl::ConsumePrefix(&text, "<");
  bool negative = opened;
  const auto read_sign = [&](Sign sign) {
    if (sign == Sign::plus_or_minus && absl::ConsumePrefix(&text, "+")) return;
    if (sign != Sign::none && absl::ConsumePrefix(&text, "-")) negative = !negative;
  };
  read_sign(leading_);
  if (dollar_ && !absl::ConsumePrefix(&text, "$")) return std::nullopt;
  const std::string_view whole = take_while(text, digit_run);
  const bool has_fraction = point_ && absl::ConsumePrefix(&text, ".") && scale_ > 0;
  const std::string_view fraction = has_fraction ? take_while(text, digit_run) : "";
  read_sign(trailing_);
  if (text != (opened ? ">" : "") || !matches_groups(whole) || absl::StrContains(fraction, ',') ||
      std::ssize(digits_of(fraction)) > scale_) {
    return std::nullopt;
  }
  return parse_decimal(
      fmt::format("{}{}.{}", negative ? "-" : "", digits_of(whole), digits_of(fraction)),
      precision(), scale_);
}

std::string NumberTemplate::write(Int128 unscaled, int scale) const {
  const bool negative = unscaled < 0;
  std::pair<std::string, std::string> parts =
      absl::StrSplit(format_decimal(negative ? -unscaled : unscaled, scale), '.');
  auto& [whole, fraction] = parts;
  whole.erase(0, whole.find_first_not_of('0'));
  fraction.erase(fraction.find_last_not_of('0') + 1);
  if (std::ssize(whole) > whole_digits_ || std::ssize(fraction) > scale_) {
    whole.assign(whole_digits_, '#');
    fraction.assign(scale_, '#');
  }
  whole.insert(0, whole_digits_ - whole.size(), ' ');
  fraction.resize(scale_, '0');

  std::string out = negative && brackets_ ? "<" : "";
  // Padding goes before a sign or a bracket, which so stays next to the digits.
  const auto pad = [&] { out.insert(out.find_last_not_of("<+-") + 1, 1, ' '); };
  const auto add_sign = [&](Sign sign) {
    if (sign == Sign::none) return;
    out += negative ? '-' : sign == Sign::minus ? ' ' : '+';
  };
  add_sign(leading_);
  if (dollar_) out += '$';
  auto digit = whole.begin();
  for (const std::string& group : groups_) {
    if (digit != whole.begin()) {
      if (absl::ascii_isdigit(out.back())) {
        out += ',';
      } else {
        pad();
      }
    }
    for (const auto end = digit + std::ssize(group); digit != end; ++digit) {
      if (*digit == ' ' && group[0] != '0') {
        pad();
      } else {
        out += *digit == ' ' ? '0' : *digit;
      }
    }
  }
  if (point_) {
    if (out.ends_with(' ')) out.back() = '0';
    if (scale_ > 0) out += "." + fraction;
  }
  add_sign(trailing_);
  if (brackets_) out += negative ? ">" : "  ";
  if (point_ && scale_ == 0) out += ' ';
  return out;
}

}  // namespace graft::functions

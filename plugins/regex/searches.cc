// rlike, split and the regexp_ functions. Each takes the text first and the pattern second.

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include "graft/plugins/functions/row_arguments.h"
#include "graft/plugins/functions/strings/code_points.h"
#include "graft/plugins/functions/strings/string_writer.h"
#include "graft/plugins/regex/families.h"
#include "graft/plugins/regex/matcher.h"

namespace graft::regex {
namespace {

using enum TypeId;
using functions::RowArguments;

// Null unless the pattern is a valid constant: a bad one is an error only in a row that uses it.
std::shared_ptr<const Regex> constant_regex(const Expr& pattern) {
  const Value* value = constant_value(pattern);
  try {
    return value && value->type().is(string) ? std::make_shared<Regex>(value->bytes()) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

// A pattern is compiled again only when it differs from the last row's.
template <void (*Function)(ColumnBuilder&, Matcher&, RowArguments)>
KernelPtr bind_search(const Binding& binding) {
  return column_kernel([type = binding.result, constant = constant_regex(binding.arguments[1])](
                           std::span<const Column> columns, size_t rows) {
    ColumnBuilder out(type);
    std::optional<Regex> varying;
    std::optional<Matcher> matcher;
    if (constant) matcher.emplace(*constant);
    for (size_t row = 0; row < rows; ++row) {
      const RowArguments in{columns, row};
      if (std::ranges::any_of(columns,
                              [&](const Column& column) { return column->is_null(row); })) {
        out.append_null();
        continue;
      }
      if (!matcher || (!constant && matcher->regex().pattern() != in.text(1))) {
        matcher.reset();
        matcher.emplace(varying.emplace(in.text(1)));
      }
      Function(out, *matcher, in);
    }
    return out.finish();
  });
}

void rlike(ColumnBuilder& out, Matcher& matcher, RowArguments in) {
  matcher.start(in.text(0), 0);
  const bool found = matcher.next();
  out.append_slot(&found);
}

// As a struct it runs once for each entry of a dictionary, and inside compiled pipelines.
struct LinearRlike {
  Status operator()(bool& out, std::string_view text) const {
    Matcher matcher(*regex);
    matcher.start(text, 0);
    out = matcher.next();
    return Status::ok;
  }

  std::shared_ptr<const Regex> regex;
};

// A test that cannot fail may be pushed down.
Signature resolve_rlike(const Arguments& arguments) {
  auto parameters = arguments.as({string, string});
  const auto regex = constant_regex(arguments[1]);
  return {.parameters = std::move(parameters),
          .result = boolean,
          .can_fail = !regex || !regex->always_linear()};
}

KernelPtr bind_rlike(const Binding& binding) {
  auto regex = constant_regex(binding.arguments[1]);
  if (regex && regex->always_linear()) return make_kernel(binding, LinearRlike{std::move(regex)});
  return bind_search<rlike>(binding);
}

// Starts the search for the group that the third argument names. One that the pattern lacks is an
// error only once there is a match.
class GroupSearch {
 public:
  GroupSearch(Matcher& matcher, RowArguments in) : matcher_(matcher), index_(in.integer(2, 1)) {
    matcher.start(in.text(0), exists() ? index_ + 1 : 1);
  }

  std::optional<std::string_view> next() {
    if (!matcher_.next()) return std::nullopt;
    if (exists()) return matcher_.group(index_);
    throw Error(
        "INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
        fmt::format("The regular expression '{}' has groups 0 to {}, not {}.",
                    matcher_.regex().pattern(), matcher_.regex().groups().size() - 1, index_));
  }

 private:
  bool exists() const { return index_ >= 0 && index_ < std::ssize(matcher_.regex().groups()); }

  Matcher& matcher_;
  int32_t index_;
};

void extract(ColumnBuilder& out, Matcher& matcher, RowArguments in) {
  out.append_string(GroupSearch(matcher, in).next().value_or(""));
}

void extract_all(ColumnBuilder& out, Matcher& matcher, RowArguments in) {
  GroupSearch search(matcher, in);
  while (const auto group = search.next()) out.child(0).append_string(*group);
  out.close_row();
}

void count(ColumnBuilder& out, Matcher& matcher, RowArguments in) {
  int32_t matches = 0;
  for (matcher.start(in.text(0)); matcher.next();) ++matches;
  out.append_slot(&matches);
}

void substr(ColumnBuilder& out, Matcher& matcher, RowArguments in) {
  matcher.start(in.text(0));
  if (!matcher.next() || matcher.group().empty()) return out.append_null();
  out.append_string(matcher.group());
}

void instr(ColumnBuilder& out, Matcher& matcher, RowArguments in) {
  matcher.start(in.text(0));
  const auto position = static_cast<int32_t>(
      matcher.next() ? functions::count_utf16_units(matcher.text().substr(0, matcher.begin())) + 1
                     : 0);
  out.append_slot(&position);
}

// `$1` and `${name}` stand for groups, and a backslash takes the next character as it is.
void append_replacement(const Matcher& matcher, std::string_view replacement,
                        fmt::memory_buffer& out) {
  const std::vector<std::string>& groups = matcher.regex().groups();
  for (std::string_view rest = replacement; !rest.empty();) {
    size_t group = groups.size();
    if (!absl::ConsumePrefix(&rest, "$")) {
      if (!absl::ConsumePrefix(&rest, "\\") || !rest.empty()) {
        out.push_back(rest[0]);
        rest.remove_prefix(1);
        continue;
      }
    } else if (const size_t end = rest.starts_with('{') ? rest.find('}') : 0;
               end > 1 && end != rest.npos) {
      group = std::ranges::find(groups, rest.substr(1, end - 1)) - groups.begin();
      rest.remove_prefix(end + 1);
    } else {
      // Digits count while there is such a group.
      for (size_t longer = 0; !rest.empty() && absl::ascii_isdigit(rest[0]) &&
                              (longer = longer * 10 + rest[0] - '0') < groups.size();
           rest.remove_prefix(1)) {
        group = longer;
      }
    }
    if (group >= groups.size()) {
      throw Error(
          "INVALID_REGEXP_REPLACE",
          fmt::format(
              "The replacement '{}' ends in a backslash, or has a `$` that names no group of '{}'.",
              replacement, matcher.regex().pattern()));
    }
    out.append(matcher.group(group));
  }
}

void replace(ColumnBuilder& out, Matcher& matcher, RowArguments in) {
  const int32_t position = in.integer(3, 1);
  if (position < 1) {
    throw Error("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
                fmt::format("The position in `regexp_replace` counts from 1, so it cannot be {}.",
                            position));
  }
  const std::string_view replacement = in.text(2);
  fmt::memory_buffer result;
  result.append(functions::first_utf16_units(in.text(0), position - 1));
  if (position > 1 && result.size() == in.text(0).size()) return out.append_string(in.text(0));
  const bool uses_groups = replacement.find('$') != replacement.npos;
  matcher.start(in.text(0).substr(result.size()),
                uses_groups ? matcher.regex().groups().size() : 1);
  size_t copied = 0;
  for (; matcher.next(); copied = matcher.end()) {
    result.append(matcher.text().substr(copied, matcher.begin() - copied));
    append_replacement(matcher, replacement, result);
    if (result.size() > StringRef::max_size) throw functions::MayGrowTooLong::error({});
  }
  result.append(matcher.text().substr(copied));
  out.append_string({result.data(), result.size()});
}

void split(ColumnBuilder& out, Matcher& matcher, RowArguments in) {
  const int32_t limit = in.integer(2);
  ColumnBuilder& parts = out.child(0);
  matcher.start(in.text(0));
  const std::string_view text = matcher.text();
  size_t start = 0;
  for (int32_t count = 1; count != limit && matcher.next();) {
    // An empty match makes no first part, and the empty pattern no last one.
    if (matcher.end() == 0 || (in.text(1).empty() && matcher.end() == text.size())) continue;
    parts.append_string(text.substr(start, matcher.begin() - start));
    start = matcher.end();
    ++count;
  }
  parts.append_string(text.substr(start));
  out.close_row();
}

Signature resolve_replace(const Arguments& arguments) {
  functions::expect_foldable(arguments, 3);
  return {.parameters = arguments.as({string, string, string, integer}, 1), .result = string};
}

}  // namespace

void define_searches(Module& module) {
  const auto plain = [](DataType result) {
    return fixed_signature(
        {.parameters = {string, string}, .result = result, .gives_null = result.is(string)});
  };
  const auto numbered = [](DataType result) {
    return fixed_signature({.parameters = {string, string, integer}, .result = result}, 1);
  };
  define_function(module, {"rlike", "regexp", "regexp_like"}, resolve_rlike, bind_rlike);
  define_function(module, {"regexp_count"}, plain(integer), bind_search<count>);
  define_function(module, {"regexp_substr"}, plain(string), bind_search<substr>);
  define_function(module, {"regexp_instr"}, numbered(integer), bind_search<instr>);
  define_function(module, {"regexp_extract"}, numbered(string), bind_search<extract>);
  define_function(module, {"regexp_extract_all"}, numbered(DataType::array(string)),
                  bind_search<extract_all>);
  define_function(module, {"split"}, numbered(DataType::array(string)), bind_search<split>);
  define_function(module, {"regexp_replace"}, resolve_replace, bind_search<replace>);
}

}  // namespace graft::regex

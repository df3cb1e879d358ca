#include "graft/trees/pattern_info.h"

#include <absl/strings/str_join.h>

namespace graft {
namespace {

using Form = PatternInfo::Form;

std::string joined(const PatternInfo& pattern, const char* separator, bool name_fields = false) {
  return absl::StrJoin(pattern.parts, separator, [&](std::string* out, const PatternInfo& part) {
    if (name_fields) out->append(part.field).append(" = ");
    const bool binds = part.form == Form::capture && part.parts[0].form != Form::anything;
    *out += binds && pattern.form == Form::either ? "(" + to_string(part) + ")" : to_string(part);
  });
}

bool lists_every_field(const PatternInfo& node) {
  return std::ranges::equal(node.parts, node.kind->fields, {}, &PatternInfo::field,
                            &FieldInfo::name);
}

}  // namespace

std::string to_string(const PatternInfo& pattern) {
  switch (pattern.form) {
    case Form::anything:
      break;
    case Form::capture:
      if (pattern.parts[0].form == Form::anything) return pattern.text;
      return pattern.text + " = " + to_string(pattern.parts[0]);
    case Form::value:
      return pattern.text;
    case Form::predicate:
      return "that(...)";
    case Form::node: {
      const bool by_name = !lists_every_field(pattern);
      return std::string(pattern.kind->name) + (by_name ? ".where(" : "(") +
             joined(pattern, ", ", by_name) + ")";
    }
    case Form::either:
      return joined(pattern, " | ");
    case Form::has:
      return "has(" + joined(pattern, ", ") + ")";
    case Form::list:
      return "list(" + joined(pattern, ", ") + ")";
  }
  return "_";
}

}  // namespace graft

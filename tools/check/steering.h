#pragma once

// What a rule's patterns ask of a query.

#include <cstring>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "graft/rules/rule.h"
#include "graft/session/session.h"
#include "graft/tools/check/forms.h"
#include "graft/tools/check/random.h"
#include "graft/trees/pattern_info.h"

namespace graft::check {

// A part of a pattern, with one of its alternatives chosen. A default one asks for nothing.
class Wish {
 public:
  Wish() = default;
  Wish(const PatternInfo& pattern, Random& random);

  // The captures that bind this part.
  const std::vector<std::string>& names() const { return names_; }
  // Null unless it asks for a kind of node.
  const Kind* kind() const { return part_ ? part_->kind : nullptr; }
  // Whether it names that kind or its family.
  bool asks_for(std::string_view kind) const;
  bool is(PatternInfo::Form form) const { return part_ && part_->form == form; }
  bool is_test() const { return is(PatternInfo::Form::value) || is(PatternInfo::Form::predicate); }
  // Of a `list(...)`.
  size_t size() const { return part_->parts.size(); }

  // The wish for a field or an element, or further down: "branches.0.result".
  Wish at(std::string_view path, Random& random) const;

  // False only if it is a test of a T that `subject` fails.
  template <class T>
  bool allows(const T& subject) const {
    return !tests<T>() || part_->accepts(&subject);
  }
  template <class T>
  bool tests() const {
    return part_ && part_->test && std::strcmp(part_->type->type_name, typeid(T).name()) == 0;
  }

 private:
  const PatternInfo* part_ = nullptr;
  std::vector<std::string> names_;
};

struct Steering {
  // Keeps pointers into the rule.
  static Steering of(const Rule& rule, Session& session);

  std::vector<PatternInfo> patterns{};
  std::vector<Value> values{};  // that the patterns and guards mention, and their neighbours
  std::vector<Form> forms{};    // for the functions that they mention
};

}  // namespace graft::check

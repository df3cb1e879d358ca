#pragma once

#include <memory>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "graft/trees/cases.h"
#include "graft/trees/context.h"
#include "graft/trees/node.h"
#include "graft/trees/transform.h"

namespace graft {

struct RuleOptions {
  Order order = Order::bottom_up;
  Scope scope = Scope::skip_nested;
  // Later phases depend on it, so it cannot be switched off.
  bool mandatory = false;
};

// A named list of cases. Cheap to copy.
class Rule {
 public:
  template <class Result, bool MayCapture>
  Rule(std::string name, Cases<Result, MayCapture> cases, RuleOptions options = {})
      : name_(std::move(name)),
        options_(options),
        result_type_(&typeid(Result)),
        returns_trees_(AnyTree<Result>),
        cases_(std::make_shared<const CaseList>(cases.take())) {
    for (const auto& one : *cases_) roots_ = roots_ | one->roots();
  }

  const std::string& name() const { return name_; }
  Rule renamed(std::string name) const;
  const RuleOptions& options() const { return options_; }
  const CaseList& cases() const { return *cases_; }

  // False only if no case can match at this node, or anywhere in this tree.
  bool may_match_at(const Tree& tree) const { return roots_.intersects(tree.kind().bits); }
  bool may_match_within(const Tree& tree) const { return roots_.intersects(tree.kinds()); }

  // `returns<Tree>()` holds for every tree type.
  template <class Result>
  bool returns() const {
    return std::same_as<Result, Tree> ? returns_trees_ : *result_type_ == typeid(Result);
  }

  // One pass over a tree, for a rule that rewrites.
  template <AnyTree T>
  auto operator()(const T& tree, Context& context) const {
    return TreeOf<typename T::TreeTag>(rewrite(tree, context, {}));
  }
  template <AnyTree T>
  auto operator()(const T& tree) const {
    Context context;
    return (*this)(tree, context);
  }
  // `options` adds bookkeeping; the order and the scope are the rule's own.
  Tree rewrite(const Tree& tree, Context& context, TransformOptions options) const;

  // For a GRAFT_RULE_TO: hands `take` each case that matches at this node and its value, in order,
  // for as long as it returns true. Returns false if `take` did.
  template <class Result, class Take>
  bool offer(const Tree& tree, Context& context, Take&& take) const {
    if (!returns<Result>()) throw_wrong_result();
    for (const auto& one : cases()) {
      Result result{};
      if (!one->may_match_at(tree) || !one->apply(tree, context, &result)) continue;
      if constexpr (AnyTree<Result>) {
        result.adopt_origin(tree.origin());
      } else if constexpr (TreeList<Result>) {
        for (Tree& candidate : result) candidate.adopt_origin(tree.origin());
      }
      if (!take(*one, std::move(result))) return false;
    }
    return true;
  }

 private:
  [[noreturn]] void throw_wrong_result() const;

  std::string name_;
  RuleOptions options_;
  const std::type_info* result_type_;
  bool returns_trees_;
  std::shared_ptr<const CaseList> cases_;
  KindSet roots_;
};

}  // namespace graft

// Defines `Rule Name()` from the GRAFT_CASEs in the block that follows. RuleOptions may come after
// the name: GRAFT_RULE(PushFilter, .order = Order::top_down) { ... }
#define GRAFT_RULE(Name, ...) GRAFT_RULE_TO(Name, ::graft::Tree, __VA_ARGS__)

// A rule whose cases return a Result: a tree of another type, a vector of candidates, or any value
// that is false when default-constructed.
#define GRAFT_RULE_TO(Name, Result, ...)                                         \
  static void graft_cases_of_##Name(::graft::Cases<Result, false>& graft_cases); \
  ::graft::Rule Name() {                                                         \
    ::graft::Cases<Result, false> cases;                                         \
    graft_cases_of_##Name(cases);                                                \
    return {#Name, std::move(cases), ::graft::RuleOptions{__VA_ARGS__}};         \
  }                                                                              \
  static void graft_cases_of_##Name(::graft::Cases<Result, false>& graft_cases)

#pragma once

// A case is a pattern, an optional guard and a body:
//
//   GRAFT_CASE((outer, inner, child), Filter(outer, Filter(inner, child)), when(safe(inner))) {
//     return Filter(And(inner, outer), child);
//   };
//
// The names in the first list are captures in the pattern, and then typed values in the guard and
// the body, which also see `context`. The body declines with `return {};`, or with a tree equal to
// the matched one. After a failed guard or a declining body, the match goes on with the next
// alternative, and then with the next case.

#include <array>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "graft/trees/context.h"
#include "graft/trees/pattern.h"
#include "graft/trees/preprocessor.h"
#include "graft/trees/tree.h"

namespace graft {

class Case {
 public:
  struct Source {
    const char* file;
    int line;
    std::string_view guard;  // as written; empty if there is none
  };

  Case(Source source, KindSet roots, KindSet required)
      : source_(source), roots_(roots), required_(required) {}
  virtual ~Case() = default;

  // On a match, stores the body's value in `*result`, which has the result type of the Cases.
  // An Error from the guard or the body is located at `tree`.
  bool apply(const Tree& tree, Context& context, void* result) const;
  // Whether the pattern matches and the guard agrees. The body does not run.
  bool admits(const Tree& tree, Context& context) const { return apply(tree, context, nullptr); }
  virtual PatternInfo pattern() const = 0;

  const Source& source() const { return source_; }
  const KindSet& roots() const { return roots_; }
  bool may_match_at(const Tree& tree) const {
    return roots_.intersects(tree.kind().bits) && tree.kinds().includes(required_);
  }
  bool may_match_within(const Tree& tree) const {
    return roots_.intersects(tree.kinds()) && tree.kinds().includes(required_);
  }

 private:
  virtual bool match(const Tree& tree, Context& context, void* result) const = 0;

  Source source_;
  KindSet roots_;
  KindSet required_;
};

using CaseList = std::vector<std::unique_ptr<const Case>>;

namespace detail {

template <class Pattern>
inline constexpr bool has_one_root = AnyTree<typename Pattern::Root>;

// GRAFT_CASE reports a bad pattern at the user's line. These stand in for the types that it lacks,
// and keep the others short in the compiler's messages.
template <class T, class Otherwise = Tree>
struct Usable {
  using type =
      std::conditional_t<std::is_void_v<T> || std::same_as<T, pattern::Conflict>, Otherwise, T>;
};
template <class T>
struct Plain {
  using type = T;
};
template <class Pattern>
using RootOf = typename Usable<typename Pattern::Root>::type;
template <class Pattern, int I>
using Bound = typename Pattern::template Captured<RootOf<Pattern>, I>;
template <class Pattern, int I>
using CaptureType = typename Plain<typename Usable<Bound<Pattern, I>, RootOf<Pattern>>::type>::type;

template <class Pattern, int... I>
constexpr bool is_sound(std::integer_sequence<int, I...> /*captures*/) {
  return has_one_root<Pattern> && (std::same_as<Bound<Pattern, I>, CaptureType<Pattern, I>> && ...);
}

template <class T>
inline constexpr bool is_ref = false;
template <class Def>
inline constexpr bool is_ref<Ref<Def>> = true;

template <class T>
decltype(auto) captured(const void* address) {
  if constexpr (is_ref<T>) {
    return T(*static_cast<const typename T::Root*>(address));
  } else {
    return *static_cast<const T*>(address);
  }
}

template <class Result>
bool declined(const Result& result) {
  if constexpr (is_vector<Result>) {
    return result.empty();
  } else {
    return !result;
  }
}

template <class Result>
using Stored = std::conditional_t<AnyTree<Result>, Tree, Result>;

template <class Result, int Captures, class Pattern, class Guard, class Body>
class CaseOf final : public Case {
 public:
  CaseOf(Source source, Pattern pattern, Guard guard, Body body)
      : Case(source, pattern.roots(), pattern.required()),
        pattern_(std::move(pattern)),
        guard_(std::move(guard)),
        body_(std::move(body)) {}

  PatternInfo pattern() const override {
    return pattern_.template describe<typename Pattern::Root>();
  }

 private:
  bool match(const Tree& tree, Context& context, void* result) const override {
    using Root = typename Pattern::Root;
    if (!Root::holds(tree)) return false;
    const Root subject(tree);
    std::array<const void*, Captures + 1> bindings{};
    return pattern_.match(subject, bindings.data(), [&] {
      auto* value = static_cast<Stored<Result>*>(result);
      if (!fire(bindings.data(), context, value, std::make_integer_sequence<int, Captures>()))
        return false;
      if constexpr (std::same_as<Result, Tree>) return !value || *value != tree;
      return true;
    });
  }

  // Captures are numbered from the last.
  template <int... I>
  bool fire([[maybe_unused]] pattern::Bindings bindings, Context& context, Stored<Result>* result,
            std::integer_sequence<int, I...> /*indices*/) const {
    return [&](const auto&... values) {
      if (!guard_(values..., context)) return false;
      return !result || !declined(*result = body_(values..., context));
    }(captured<CaptureType<Pattern, Captures - 1 - I>>(bindings[Captures - 1 - I])...);
  }

  Pattern pattern_;
  Guard guard_;
  Body body_;
};

template <class T>
struct AnyOf : pattern::Anything {
  using Root = T;
  static bool match(const Tree& subject, pattern::Bindings /*bindings*/, auto&& next) {
    return subject && next();
  }
};

}  // namespace detail

// Matches every node of a tree type: `GRAFT_CASE((e), e = any<Expr>())`. As a field, it rules
// out an absent child, which `Expr()` matches.
template <AnyTree T>
auto any() {
  return detail::AnyOf<T>{};
}

// The guard of a case.
constexpr bool when(const auto& condition) { return static_cast<bool>(condition); }

// Collects GRAFT_CASEs. With a Result of Tree, each body returns its own pattern's tree type.
template <class Result, bool MayCapture>
class Cases {
 public:
  template <class Pattern>
  using ResultFor = std::conditional_t<std::same_as<Result, Tree>, detail::RootOf<Pattern>, Result>;

  template <int Captures, class Pattern, class Guard>
  struct AwaitingBody {
    CaseList& list;
    Case::Source source;
    Pattern pattern;
    Guard guard;

    template <class Body>
      requires(MayCapture || (std::is_empty_v<Body> && std::is_empty_v<Guard>))
    void operator->*(Body body) && {
      if constexpr (detail::is_sound<Pattern>(std::make_integer_sequence<int, Captures>())) {
        list.push_back(std::make_unique<detail::CaseOf<Result, Captures, Pattern, Guard, Body>>(
            source, std::move(pattern), std::move(guard), std::move(body)));
      }
    }
    template <class Body>
    GRAFT_REFUSE("a rule's cases outlive its body, so they cannot use its local variables")
    void operator->*(Body) &&;
  };

  template <int Captures, class Pattern, class Guard>
  auto add(Case::Source source, Pattern pattern, Guard guard) {
    return AwaitingBody<Captures, Pattern, Guard>{list_, source, std::move(pattern),
                                                  std::move(guard)};
  }

  CaseList take() { return std::move(list_); }

 private:
  CaseList list_;
};

}  // namespace graft

// Opens a block of cases for TreeOf::transform. They see the `context` of the rule that is running.
// They run after the block has ended, so the locals that they use must be declared outside it.
#define GRAFT_CASES [&](::graft::Cases<::graft::Tree, true> & graft_cases)

// The `switch` only gives the pattern a name, so that the parameters can be spelled from its type.
#define GRAFT_CASE(captures, the_pattern, ...)                                                \
  switch (auto graft_pattern =                                                                \
              [&] {                                                                           \
                GRAFT_DETAIL_EACH_CAPTURE(GRAFT_DETAIL_PLACEHOLDER, GRAFT_PP_UNWRAP captures) \
                return ::graft::pattern::from(the_pattern);                                   \
              }();                                                                            \
          0)                                                                                  \
  default:                                                                                    \
    graft_cases.template add<GRAFT_PP_COUNT captures>(                                        \
        {__FILE__, __LINE__, #__VA_ARGS__}, std::move(graft_pattern),                         \
        [&] GRAFT_DETAIL_PARAMETERS(captures) -> bool {                                       \
          GRAFT_DETAIL_CHECK_PATTERN(captures) return true __VA_OPT__(&&) __VA_ARGS__;        \
        })                                                                                    \
            ->*[&] GRAFT_DETAIL_PARAMETERS(captures)                                          \
            ->typename std::remove_reference_t<decltype(graft_cases)>::template ResultFor<    \
                decltype(graft_pattern)>

#define GRAFT_DETAIL_EACH_CAPTURE(f, ...) GRAFT_PP_EACH(f, , __VA_ARGS__)
#define GRAFT_DETAIL_PLACEHOLDER(unused, index, name) \
  [[maybe_unused]] const ::graft::pattern::Capture<index> name{#name};
#define GRAFT_DETAIL_PARAMETERS(captures)                                      \
  (GRAFT_DETAIL_EACH_CAPTURE(GRAFT_DETAIL_PARAMETER, GRAFT_PP_UNWRAP captures) \
       [[maybe_unused]] ::graft::Context &                                     \
   context)
#define GRAFT_DETAIL_PARAMETER(unused, index, name) \
  [[maybe_unused]] const ::graft::detail::CaptureType<decltype(graft_pattern), index>&name,
#define GRAFT_DETAIL_CHECK_PATTERN(captures)                                                   \
  constexpr bool has_root = ::graft::detail::has_one_root<decltype(graft_pattern)>;            \
  static_assert(has_root,                                                                      \
                "a pattern starts at kinds of one tree type; any<Expr>() matches every Expr"); \
  GRAFT_DETAIL_EACH_CAPTURE(GRAFT_DETAIL_CHECK_CAPTURE, GRAFT_PP_UNWRAP captures)
#define GRAFT_DETAIL_CHECK_CAPTURE(unused, index, name)                                          \
  {                                                                                              \
    using GraftBound = ::graft::detail::Bound<decltype(graft_pattern), index>;                   \
    constexpr bool is_used = !std::is_void_v<GraftBound>;                                        \
    constexpr bool has_one_type = !std::is_same_v<GraftBound, ::graft::pattern::Conflict>;       \
    static_assert(is_used, "the capture `" #name "` is not in the pattern");                     \
    static_assert(has_one_type, "the capture `" #name                                            \
                                "` must be in every alternative, with one type wherever it is"); \
  }

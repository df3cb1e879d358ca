#pragma once

// Patterns are small values whose types hold their structure, so a match compiles to plain tests.
//
// Each has:
//   match(subject, bindings, next)  true if the subject fits and next() agrees. Passing on the rest
//                                   of the match is what lets a failed guard backtrack.
//   Captured<Subject, I>            the type that it binds to capture I, or void
//   roots(), required()             the kinds that a match starts at, and that it must contain
//   suits<Subject>()                whether it can be matched against that type
//   describe<Subject>()             its structure, for inspection at run time

#include <concepts>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "graft/trees/field.h"
#include "graft/trees/pattern_info.h"
#include "graft/trees/preprocessor.h"
#include "graft/trees/print.h"
#include "graft/trees/tree.h"

namespace graft {

namespace pattern {

// The addresses of the values captured so far, inside the matched tree.
using Bindings = const void**;

struct Base {
  using Root = void;   // the tree type of what it matches, where that is known
  using Typed = void;  // the Ref that `name = pattern` binds, where it matches one kind
  template <class Subject, int I>
  using Captured = void;

  static KindSet roots() { return KindSet::all(); }
  static KindSet required() { return {}; }
  template <class Subject>
  static constexpr bool suits() {
    return true;
  }
};

template <class T>
concept Pattern = std::derived_from<std::remove_cvref_t<T>, Base>;

// Whether a pattern, or a value as one, can be matched against a Subject.
template <class Subject, class Argument>
constexpr bool suits() {
  if constexpr (!Pattern<Argument>) {
    return AnyTree<Subject> ? std::is_convertible_v<Argument, Subject>
                            : requires(Argument value) { static_cast<Subject>(std::move(value)); };
  } else if constexpr (std::is_void_v<typename Argument::Root>) {
    return Argument::template suits<Subject>();
  } else {
    return std::derived_from<Subject, typename Argument::Root>;
  }
}

template <class Subject>
PatternInfo info(PatternInfo::Form form, std::vector<PatternInfo> parts = {}) {
  return {.form = form, .type = &field_type<Subject>(), .parts = std::move(parts)};
}

// For a part that tools cannot match by its structure alone.
template <class Subject, class Part>
PatternInfo testable(const Part& part, PatternInfo described) {
  described.part = &part;
  described.test = [](const void* self, const void* subject) {
    const void* bindings[GRAFT_PP_MAX_COUNT] = {};
    return static_cast<const Part*>(self)->match(*static_cast<const Subject*>(subject), bindings,
                                                 [] { return true; });
  };
  return described;
}

// Stands in for the type of a capture whose uses disagree.
struct Conflict {};

// The type of a capture that several parts of one match may bind.
template <class... Types>
struct Agreed : std::type_identity<void> {};
template <class First, class... Rest>
struct Agreed<First, Rest...> {
  using Other = typename Agreed<Rest...>::type;
  using type = std::conditional_t<
      std::is_void_v<Other> || std::is_same_v<First, Other> || std::is_base_of_v<Other, First>,
      First,
      std::conditional_t<std::is_void_v<First> || std::is_base_of_v<First, Other>, Other,
                         Conflict>>;
};

struct Anything : Base {
  static bool match(const auto& /*subject*/, Bindings /*bindings*/, auto&& next) { return next(); }
  template <class Subject>
  static PatternInfo describe() {
    return info<Subject>(PatternInfo::Form::anything);
  }
};

// What a refused call gives: it passes for a tree and for a pattern, so that no more errors follow.
template <class T>
struct Refused : Anything, T {
  using Root = T;
  template <class Subject, int I>
  using Captured = T;
};

template <class T>
struct Equals : Base {
  T value;

  bool match(const auto& subject, Bindings /*bindings*/, auto&& next) const {
    if constexpr (std::same_as<std::remove_cvref_t<decltype(subject)>, T>) {
      return identical(subject, value) && next();
    } else {
      return subject == value && next();
    }
  }
  KindSet required() const {
    if constexpr (AnyTree<T>) return value ? value.kinds() : KindSet{};
    return {};
  }
  template <class Subject>
  static constexpr bool suits() {
    return requires(const Subject& subject, const T& wanted) { subject == wanted; };
  }
  template <class Subject>
  PatternInfo describe() const {
    PatternInfo described = info<Subject>(PatternInfo::Form::value);
    described.text = text_of(value);
    if constexpr (std::same_as<Subject, T>) described.value = &value;
    return testable<Subject>(*this, std::move(described));
  }

 private:
  static std::string text_of(const T& value) {
    if constexpr (AnyTree<T>) {
      return to_string(value);
    } else if constexpr (TreeList<T>) {
      std::string text;
      for (const Tree& element : value) text += (text.empty() ? "" : ", ") + to_string(element);
      return "[" + text + "]";
    } else {
      return value_text(field_type<T>(), &value);
    }
  }
};

// A whole tree as a pattern, as in `Add(x, Literal(0))`.
template <AnyTree T>
struct EqualsTree : Equals<T> {
  using Root = TreeOf<typename T::TreeTag>;
  KindSet roots() const { return this->value ? this->value.kind().bit : KindSet::all(); }
};

// A pattern stays what it is; anything else matches values equal to it, as a Subject if given.
template <class Subject = void, class Argument>
auto from(Argument argument) {
  using Value = std::conditional_t<std::is_void_v<Subject>, Argument, Subject>;
  if constexpr (Pattern<Argument>) {
    return argument;
  } else if constexpr (AnyTree<Value>) {
    return EqualsTree<Value>{{{}, std::move(argument)}};
  } else if constexpr (std::same_as<Value, const char*>) {
    return Equals<std::string>{{}, argument};
  } else {
    return Equals<Value>{{}, static_cast<Value>(std::move(argument))};
  }
}

template <class Test>
struct Satisfies : Base {
  Test test;

  bool match(const auto& subject, Bindings /*bindings*/, auto&& next) const {
    return test(subject) && next();
  }
  template <class Subject>
  static constexpr bool suits() {
    return std::is_invocable_v<const Test&, const Subject&>;
  }
  template <class Subject>
  PatternInfo describe() const {
    return testable<Subject>(*this, info<Subject>(PatternInfo::Form::predicate));
  }
};

template <int Index, class Inner>
struct Bind : Base {
  const char* name;
  Inner inner;

  using Root = typename Inner::Root;
  using Typed = typename Inner::Typed;
  template <class Subject, int I>
  using Captured =
      typename Agreed<std::conditional_t<I != Index, void,
                                         std::conditional_t<std::is_void_v<Typed>, Subject, Typed>>,
                      typename Inner::template Captured<Subject, I>>::type;

  template <class Subject>
  bool match(const Subject& subject, Bindings bindings, auto&& next) const {
    if (const void* earlier = bindings[Index]) {
      return identical(subject, *static_cast<const Subject*>(earlier)) &&
             inner.match(subject, bindings, next);
    }
    bindings[Index] = &subject;
    const bool matched = inner.match(subject, bindings, next);
    bindings[Index] = nullptr;
    return matched;
  }
  KindSet roots() const { return inner.roots(); }
  KindSet required() const { return inner.required(); }
  template <class Subject>
  static constexpr bool suits() {
    return pattern::suits<Subject, Inner>();
  }
  template <class Subject>
  PatternInfo describe() const {
    auto described =
        info<Subject>(PatternInfo::Form::capture, {inner.template describe<Subject>()});
    described.text = name;
    return described;
  }
};

// A name from a GRAFT_CASE's capture list. Alone it binds anything; `name = pattern` binds what the
// pattern matches.
template <int Index>
struct Capture : Bind<Index, Anything> {
  explicit constexpr Capture(const char* name) : Bind<Index, Anything>{{}, name, {}} {}

  template <class Inner>
  auto operator=(Inner inner) const {  // NOLINT(misc-unconventional-assign-operator)
    return Bind<Index, decltype(from(inner))>{{}, this->name, from(std::move(inner))};
  }
};

template <class Left, class Right>
struct Either : Base {
  Left left;
  Right right;

  using Root = typename Agreed<typename Left::Root, typename Right::Root>::type;
  using Typed = std::conditional_t<std::same_as<typename Left::Typed, typename Right::Typed>,
                                   typename Left::Typed, void>;
  template <class Subject, int I>
  using Captured = std::conditional_t<std::same_as<typename Left::template Captured<Subject, I>,
                                                   typename Right::template Captured<Subject, I>>,
                                      typename Left::template Captured<Subject, I>, Conflict>;

  bool match(const auto& subject, Bindings bindings, auto&& next) const {
    return left.match(subject, bindings, next) || right.match(subject, bindings, next);
  }
  KindSet roots() const { return left.roots() | right.roots(); }
  KindSet required() const { return left.required() & right.required(); }
  template <class Subject>
  static constexpr bool suits() {
    return pattern::suits<Subject, Left>() && pattern::suits<Subject, Right>();
  }
  template <class Subject>
  PatternInfo describe() const {
    return info<Subject>(PatternInfo::Form::either,
                         {left.template describe<Subject>(), right.template describe<Subject>()});
  }
};

template <class Subject, class... Elements>
constexpr bool suits_list() {
  if constexpr (is_vector<Subject>) {
    return (suits<typename Subject::value_type, Elements>() && ...);
  } else {
    return false;
  }
}

template <class Subject, class Part, class... Elements>
PatternInfo list_info(const Part& part, PatternInfo::Form form, const Elements&... elements) {
  auto described =
      info<Subject>(form, {elements.template describe<typename Subject::value_type>()...});
  if constexpr (TreeList<Subject>) {
    return described;
  } else {
    return testable<Subject>(part, std::move(described));
  }
}

template <class Element>
struct Has : Base {
  Element element;

  template <class Subject, int I>
  using Captured = typename Element::template Captured<typename Subject::value_type, I>;

  bool match(const auto& subject, Bindings bindings, auto&& next) const {
    for (const auto& candidate : subject) {
      if (element.match(candidate, bindings, next)) return true;
    }
    return false;
  }
  KindSet required() const { return element.required(); }
  template <class Subject>
  static constexpr bool suits() {
    return suits_list<Subject, Element>();
  }
  template <class Subject>
  PatternInfo describe() const {
    return list_info<Subject>(*this, PatternInfo::Form::has, element);
  }
};

// Matches `parts` from the I-th on; subject_of(part, i) finds what a part is matched against.
template <size_t I = 0, class... Parts>
bool match_each(const std::tuple<Parts...>& parts, const auto& subject_of, Bindings bindings,
                auto&& next) {
  if constexpr (I == sizeof...(Parts)) {
    return next();
  } else {
    const auto& part = std::get<I>(parts);
    return part.match(subject_of(part, I), bindings,
                      [&] { return match_each<I + 1>(parts, subject_of, bindings, next); });
  }
}

template <class... Parts>
struct Sequence : Base {
  std::tuple<Parts...> parts;

  KindSet required() const {
    return std::apply([](const auto&... part) { return (KindSet{} | ... | part.required()); },
                      parts);
  }
};

template <class... Elements>
struct List : Sequence<Elements...> {
  template <class Subject, int I>
  using Captured = typename Agreed<
      typename Elements::template Captured<typename Subject::value_type, I>...>::type;

  bool match(const auto& subject, Bindings bindings, auto&& next) const {
    const auto element = [&](const auto& /*part*/, size_t i) -> const auto& { return subject[i]; };
    return subject.size() == sizeof...(Elements) &&
           match_each(this->parts, element, bindings, next);
  }
  template <class Subject>
  static constexpr bool suits() {
    return suits_list<Subject, Elements...>();
  }
  template <class Subject>
  PatternInfo describe() const {
    return std::apply(
        [&](const auto&... part) {
          return list_info<Subject>(*this, PatternInfo::Form::list, part...);
        },
        this->parts);
  }
};

template <class>
struct MemberTraits;
template <class Owner, class T>
struct MemberTraits<T Owner::*> : std::type_identity<T> {};
template <auto Member>
using MemberType = typename MemberTraits<decltype(Member)>::type;

// A pattern for one field of a node.
template <auto Member, class Inner>
struct OnField : Inner {
  static constexpr auto member = Member;
  template <int I>
  using CapturedInField = typename Inner::template Captured<MemberType<Member>, I>;
};

template <auto Member, class Argument>
auto on_field(Argument argument) {
  auto inner = from<MemberType<Member>>(std::move(argument));
  return OnField<Member, decltype(inner)>{std::move(inner)};
}

template <class Def, class... Fields>
struct OfKind : Sequence<Fields...> {
  using Root = typename Def::Root;
  using Typed = Ref<Def>;
  template <class Subject, int I>
  using Captured = typename Agreed<typename Fields::template CapturedInField<I>...>::type;

  bool match(const Tree& subject, Bindings bindings, auto&& next) const {
    const auto* fields = subject.as(Def{});
    const auto field = [&]<class Part>(const Part&, size_t) -> const auto& {
      return fields->*Part::member;
    };
    return fields && match_each(this->parts, field, bindings, next);
  }
  static KindSet roots() { return kind_of<Def>().bit; }
  KindSet required() const { return roots() | Sequence<Fields...>::required(); }
  template <class Subject>
  PatternInfo describe() const {
    PatternInfo described = info<Subject>(PatternInfo::Form::node);
    described.kind = &kind_of<Def>();
    [[maybe_unused]] const auto add = [&]<class Part>(const Part& part) {
      described.parts.push_back(part.template describe<MemberType<Part::member>>());
      described.parts.back().field =
          described.kind->fields[Def::template index_of<Part::member>()].name;
    };
    std::apply([&](const auto&... part) { (add(part), ...); }, this->parts);
    return described;
  }
};

template <class Def, class... Fields>
auto of_kind(Fields... fields) {
  return OfKind<Def, Fields...>{{{}, {std::move(fields)...}}};
}

template <class Left, class Right>
  requires(Pattern<Left> || AnyTree<Left>) && (Pattern<Right> || AnyTree<Right>)
auto operator|(Left left, Right right) {
  return Either<decltype(from(left)), decltype(from(right))>{
      {}, from(std::move(left)), from(std::move(right))};
}

}  // namespace pattern

// `p | q` matches what either matches. Both must bind the same captures, with the same types.
using pattern::operator|;

// Matches anything.
inline constexpr pattern::Anything _{};

// Matches a value for which `test` is true: `Literal(that(is_even))`.
template <class Test>
auto that(Test test) {
  return pattern::Satisfies<Test>{{}, std::move(test)};
}

// Matches a list with an element that fits, trying each in turn: `In(x, has(x))`.
auto has(auto element) {
  return pattern::Has<decltype(pattern::from(element))>{{}, pattern::from(std::move(element))};
}

// Matches a list of exactly these elements: `Coalesce(list(x))`.
auto list(auto... elements) {
  return pattern::List<decltype(pattern::from(elements))...>{
      {{}, {pattern::from(std::move(elements))...}}};
}

// Matches a node of two fields in either order: `commutes(Add(x, Literal(0)))`.
template <class Def, auto First, class A, auto Second, class B>
auto commutes(
    const pattern::OfKind<Def, pattern::OnField<First, A>, pattern::OnField<Second, B>>& node) {
  const auto& [a, b] = node.parts;
  return node |
         pattern::of_kind<Def>(pattern::on_field<First, B>(b), pattern::on_field<Second, A>(a));
}
template <class Other>
GRAFT_REFUSE("commutes() takes a pattern for a node with two fields")
Other commutes(const Other&);

}  // namespace graft

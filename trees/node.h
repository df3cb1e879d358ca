#pragma once

// Declaring kinds of node.
//
//   GRAFT_TREE(Expr);
//   GRAFT_NODE(Add, Expr, (Expr, left), (Expr, right));
//
// gives a struct `AddNode` of the fields, and a constant `Add` that is used in four ways:
//
//   Add(a, b)                 builds a node, or a pattern if any argument is one
//   Add.where(Add.left = p)   a pattern by field name; `Add.where()` matches every Add
//   e.is(Add), e.as(Add)      tests a handle
//   Ref<AddKind>              a handle known to hold an Add

#include <boost/hana/accessors.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>
#include <memory>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "graft/trees/field.h"
#include "graft/trees/pattern.h"
#include "graft/trees/preprocessor.h"
#include "graft/trees/print.h"
#include "graft/trees/tree.h"

namespace graft {
namespace detail {

// `Join.type = x`: a pattern for where(), or a new value for with().
template <auto Member, class Value>
struct FieldIs {
  static constexpr auto member = Member;
  Value value;
};

// NOLINTBEGIN(misc-unconventional-assign-operator): `=` is the DSL's notation for a named field.
template <auto Member>
struct FieldName {
  FieldIs<Member, pattern::MemberType<Member>> operator=(pattern::MemberType<Member> value) const {
    return {std::move(value)};
  }
  template <pattern::Pattern P>
  FieldIs<Member, P> operator=(P part) const {
    return {std::move(part)};
  }
};
// NOLINTEND(misc-unconventional-assign-operator)

template <class Named, class Fields>
concept NamesFieldOf = requires(const Fields& fields) { fields.*Named::member; } &&
                       pattern::suits<pattern::MemberType<Named::member>, decltype(Named::value)>();

template <class T>
inline constexpr bool is_reachable = AnyTree<T> || TreeList<T> || !hides_tree<T>;

template <auto... Members>
struct MemberList {};

// The base of `Add` and its like. Family is void, the kind's family, or Def for a family itself.
template <class Def, class FieldsType, class RootType, class FamilyType, class Members>
struct KindObject;

template <class Def, class FieldsType, class RootType, class FamilyType, auto... Members>
struct KindObject<Def, FieldsType, RootType, FamilyType, MemberList<Members...>> {
  using Fields = FieldsType;
  using Root = RootType;
  using Family = FamilyType;
  using FieldList = MemberList<Members...>;
  static constexpr size_t field_count = sizeof...(Members);

  // Whether there is an argument for each field that suits it, in a node or else in a pattern.
  template <class... Arguments>
  static constexpr bool suit() {
    if constexpr (sizeof...(Arguments) != field_count) {
      return false;
    } else if constexpr ((pattern::Pattern<Arguments> || ...)) {
      return (pattern::suits<pattern::MemberType<Members>, std::decay_t<Arguments>>() && ...);
    } else {
      return (std::is_convertible_v<Arguments, pattern::MemberType<Members>> && ...);
    }
  }

  Root operator()(pattern::MemberType<Members>... values) const
    requires(!std::same_as<Def, Family>)
  {
    return Root(Tree::seal(new NodeWith<Fields>(kind_of<Def>(), Fields{std::move(values)...})));
  }

  template <class... Parts>
    requires((pattern::Pattern<Parts> || ...) && suit<Parts...>())
  auto operator()(Parts... parts) const {
    return pattern::of_kind<Def>(pattern::on_field<Members>(std::move(parts))...);
  }

  template <class... Named>
    requires(NamesFieldOf<Named, Fields> && ...)
  auto where(Named... named) const {
    return pattern::of_kind<Def>(pattern::on_field<Named::member>(std::move(named.value))...);
  }
  template <class... Named>
  GRAFT_REFUSE("where() takes fields of its own kind, each with a pattern or value that suits it")
  pattern::Refused<Root> where(Named...) const;

  template <auto Member>
  static constexpr size_t index_of() {
    size_t index = 0;
    (void)((std::same_as<MemberList<Member>, MemberList<Members>> || (++index, false)) || ...);
    return index;
  }
};

template <class Fields>
std::vector<FieldInfo> reflect_fields(const Kind& any_kind) {
  const NodeWith<Fields> sample(any_kind, Fields{});
  const auto* start = reinterpret_cast<const std::byte*>(static_cast<const Node*>(&sample));
  const auto describe = [&]<class T>(const char* name, const T& field) {
    const auto offset = reinterpret_cast<const std::byte*>(&field) - start;
    return FieldInfo{name, static_cast<size_t>(offset), &field_type<T>()};
  };
  return boost::hana::unpack(boost::hana::accessors<Fields>(), [&](auto... accessor) {
    return std::vector<FieldInfo>{describe(boost::hana::first(accessor).c_str(),
                                           boost::hana::second(accessor)(sample.fields))...};
  });
}

template <class Def>
concept HasFamily =
    !std::is_void_v<typename Def::Family> && !std::same_as<typename Def::Family, Def>;

// A member's own behaviour refines its family's.
template <class Def, class FactsType>
void apply_behaviour(const Tree& tree, FactsType& facts) {
  if constexpr (HasFamily<Def>) apply_behaviour<typename Def::Family>(tree, facts);
  if constexpr (requires(const Ref<Def>& node) { graft_behaviour(node, facts); }) {
    graft_behaviour(Ref<Def>(tree), facts);
  }
}

template <class Def>
Kind describe_kind() {
  using Stored = NodeWith<typename Def::Fields>;
  using Root = typename Def::Root;
  using FactsType = typename Root::TreeTag::FactsType;

  Kind kind;
  kind.name = Def::kind_name;
  kind.tree_name = Root::TreeTag::name;
  kind.fields = reflect_fields<typename Def::Fields>(kind);
  for (size_t i = 0; i < kind.fields.size(); ++i)
    kind.fields[i].declared_type = Def::field_types[i];
  if constexpr (!std::same_as<typename Def::Family, Def>) {
    kind.create = [](const Kind& own) -> Node* { return new Stored(own, {}); };
  }
  kind.copy = [](const Node& node) -> Node* {
    return new Stored(static_cast<const Stored&>(node));
  };
  kind.destroy = [](const Node* node) { delete static_cast<const Stored*>(node); };
  kind.derive_facts = []([[maybe_unused]] const Tree& tree) -> std::unique_ptr<Facts> {
    if constexpr (std::same_as<FactsType, Facts>) {
      return std::make_unique<Facts>();
    } else {
      return std::make_unique<FactsType>(
          Root(tree), [&](FactsType& facts) { apply_behaviour<Def>(tree, facts); });
    }
  };
  if constexpr (HasFamily<Def>) {
    kind.family = &kind_of<typename Def::Family>();
    kind.show = kind.family->show;
  }
  if constexpr (requires(const Ref<Def>& node, Printer& out) { graft_show(node, out); }) {
    kind.show = [](const Tree& tree, Printer& out) { graft_show(Ref<Def>(tree), out); };
  }
  return kind;
}

template <class Def>
const Kind& intern_kind() {
  return intern(describe_kind<Def>(), typeid(Def).name(),
                typeid(typename Def::Root::TreeTag).name());
}

template <class Def>
inline const KindListing listing{typeid(Def).name(), intern_kind<Def>};

}  // namespace detail

template <class Def>
const Kind& kind_of(Def /*def*/) {
  (void)&detail::listing<Def>;
  static const Kind& kind = detail::intern_kind<Def>();
  return kind;
}

}  // namespace graft

// A kind of node. Each field is `(Type, name)`; field.h says which types may be used.
#define GRAFT_NODE(Name, Root, ...) GRAFT_DETAIL_FIELDS_AND_KIND(Name, Root, void, __VA_ARGS__)

// Kinds that share their fields, and that one pattern can match together. Plugins may add members.
//   GRAFT_FAMILY(Comparison, Expr, (Expr, left), (Expr, right));
//   GRAFT_MEMBER(LessThan, Comparison);
#define GRAFT_FAMILY(Name, Root, ...) \
  GRAFT_DETAIL_FIELDS_AND_KIND(Name, Root, Name##Kind, __VA_ARGS__)
#define GRAFT_MEMBER(Name, Family)                                                                 \
  GRAFT_DETAIL_KIND(Name, Family##Node, Family##Kind::Root, Family##Kind, Family##Kind::FieldList, \
                    Family##FieldNames, #Name ", a " #Family)

// What a kind's nodes are like: the body gets `node`, and fills in `facts`. Write it, or declare it
// with a `;`, right after the kind. In a header, a body needs `inline` before the macro.
#define GRAFT_BEHAVIOUR(Name)                                                 \
  void graft_behaviour([[maybe_unused]] const ::graft::Ref<Name##Kind>& node, \
                       [[maybe_unused]] Name##Kind::Root::TreeTag::FactsType& facts)

// How a kind prints, where `Name(field, ...)` will not do: the body gets `node`, and writes to
// `out`. Placed like GRAFT_BEHAVIOUR.
#define GRAFT_SHOW(Name) \
  void graft_show([[maybe_unused]] const ::graft::Ref<Name##Kind>& node, ::graft::Printer& out)

#define GRAFT_DETAIL_FIELDS_AND_KIND(Name, Root, Family, ...)                                     \
  GRAFT_PP_EACH(GRAFT_DETAIL_CHECK_FIELD, , __VA_ARGS__)                                          \
  struct Name##Node {                                                                             \
    BOOST_HANA_DEFINE_STRUCT(Name##Node __VA_OPT__(, ) __VA_ARGS__);                              \
  };                                                                                              \
  struct Name##FieldNames {                                                                       \
    using Members =                                                                               \
        ::graft::detail::MemberList<GRAFT_PP_EACH(GRAFT_DETAIL_MEMBER, Name##Node, __VA_ARGS__)>; \
    [[maybe_unused]] static constexpr const char* field_types[] = {                               \
        GRAFT_PP_EACH(GRAFT_DETAIL_FIELD_TYPE, , __VA_ARGS__) nullptr};                           \
    GRAFT_PP_EACH(GRAFT_DETAIL_FIELD_NAME, Name##Node, __VA_ARGS__)                               \
  };                                                                                              \
  GRAFT_DETAIL_KIND(Name, Name##Node, Root, Family, Name##FieldNames::Members, Name##FieldNames,  \
                    #Name " {" GRAFT_PP_EACH(GRAFT_DETAIL_FIELD_TEXT, , __VA_ARGS__) " }")

#define GRAFT_DETAIL_KIND(Name, Fields, Root, Family, Members, FieldNames, declaration)            \
  struct Name##Kind : ::graft::detail::KindObject<Name##Kind, Fields, Root, Family, Members>,      \
                      FieldNames {                                                                 \
    [[maybe_unused]] static constexpr const char* kind_name = #Name;                               \
    using KindObject::operator();                                                                  \
    template <class... Arguments>                                                                  \
      requires(sizeof...(Arguments) != field_count)                                                \
    GRAFT_REFUSE("wrong number of fields for " declaration)::graft::pattern::Refused<Root>         \
    operator()(Arguments&&...) const;                                                              \
    template <class... Arguments>                                                                  \
      requires(sizeof...(Arguments) == field_count && !suit<Arguments...>())                       \
    GRAFT_REFUSE("an argument has the wrong type for its field in " declaration)::graft::pattern:: \
        Refused<Root>                                                                              \
        operator()(Arguments&&...) const;                                                          \
  };                                                                                               \
  [[maybe_unused]] inline constexpr Name##Kind Name {}

#define GRAFT_DETAIL_CHECK_FIELD(unused, following, field)                                  \
  static_assert(                                                                            \
      ::graft::detail::is_reachable<GRAFT_PP_FIRST field>,                                  \
      "no rule would reach the trees in `" GRAFT_PP_TEXT(                                   \
          GRAFT_PP_SECOND                                                                   \
              field) "`: use Maybe<> for an absent child, and a node for each inner list"); \
  static_assert(::graft::detail::is_storable<GRAFT_PP_FIRST field>, "the type of `" GRAFT_PP_TEXT(GRAFT_PP_SECOND field) "` needs a default constructor, ==, AbslHashValue, and to_string or write_field");
#define GRAFT_DETAIL_MEMBER(Fields, following, field) \
  &Fields::GRAFT_PP_SECOND field GRAFT_PP_COMMA_UNLESS_ZERO(following)
#define GRAFT_DETAIL_FIELD_NAME(Fields, following, field)                                      \
  [[maybe_unused]] static constexpr ::graft::detail::FieldName<&Fields::GRAFT_PP_SECOND field> \
      GRAFT_PP_SECOND field{};
#define GRAFT_DETAIL_FIELD_TYPE(unused, following, field) GRAFT_PP_TEXT(GRAFT_PP_FIRST field),
#define GRAFT_DETAIL_FIELD_TEXT(unused, following, field) \
  " " GRAFT_PP_TEXT(GRAFT_PP_FIRST field) " " GRAFT_PP_TEXT(GRAFT_PP_SECOND field) ";"

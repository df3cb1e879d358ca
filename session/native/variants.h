#pragma once

// A std::variant as a tagged union. If its first alternative is std::monostate, that one is NULL.

#include <typeinfo>
#include <variant>

#include "graft/algebra/user_types/unions.h"
#include "graft/session/native/records.h"
#include "graft/session/native/scalars.h"

namespace graft {
namespace native {

// In lower case, without its namespace and template arguments.
std::string class_name(const std::type_info& type);

// A struct or an enum is known by its own name, and anything else by its SQL type's.
template <class T>
Field member_for() {
  const bool has_name = (boost::hana::Struct<T>::value || std::is_enum_v<T>) && !HasUserType<T>;
  return {has_name ? class_name(typeid(T)) : "", sql_type<T>()};
}

// The rows that hold each member, and the union's column with its tags and its NULLs.
struct TaggedRows {
  // `member_at` gives a number past the last member for a NULL.
  TaggedRows(DataType type, size_t size, absl::FunctionRef<size_t(size_t row)> member_at);

  std::vector<std::vector<uint32_t>> holding;
  std::shared_ptr<ColumnData> column;
};

// Of a row that is not NULL. Throws if there is none.
size_t held_member(const ColumnData& column, size_t row);

template <class Variant, class Positions, class... Members>
struct InMembers;

template <class Variant, size_t... I, class... Members>
struct InMembers<Variant, std::index_sequence<I...>, Members...> {
  static_assert(!(is_nullable<Members> || ...),
                "an alternative cannot be NULL: put a std::monostate first instead");
  static constexpr size_t first = std::variant_size_v<Variant> - sizeof...(Members);
  static constexpr bool nullable = first > 0;
  static constexpr bool borrows = (graft::borrows<Members> || ...);

  static DataType type() { return union_type({member_for<Members>()...}); }

  template <size_t M, class Member>
  static Column write_member(const TaggedRows& tagged, auto get) {
    const std::vector<uint32_t>& rows = tagged.holding[M];
    const auto held = [&](size_t i) -> auto& { return std::get<first + M>(get(rows[i])); };
    return with_nulls(Native<Member>::write(sql_type<Member>(), rows.size(), held), rows,
                      tagged.column->size);
  }
  static Column write(DataType type, size_t size, auto get) {
    const TaggedRows tagged(type, size, [&](size_t row) { return get(row).index() - first; });
    (tagged.column->children.push_back(write_member<I, Members>(tagged, get)), ...);
    return tagged.column;
  }

  struct Reader {
    explicit Reader(const Column& column)
        : column(column), members(ColumnReader<Members>(column->children[I + 1])...) {}

    template <size_t M>
    Variant read(size_t row) const {
      return Variant(std::in_place_index<first + M>, std::get<M>(members)(row));
    }
    Variant operator()(size_t row) const {
      if constexpr (nullable) {
        if (column->is_null(row)) return {};
      }
      static constexpr Variant (Reader::* readers[])(size_t) const = {&Reader::read<I>...};
      return (this->*readers[held_member(*column, row)])(row);
    }

    Column column;
    std::tuple<ColumnReader<Members>...> members;
  };
};

template <class Variant, class... Members>
using AsUnion = InMembers<Variant, std::index_sequence_for<Members...>, Members...>;

}  // namespace native

template <NativeType First, NativeType... Others>
  requires(!HasUserType<std::variant<First, Others...>>)
struct Native<std::variant<First, Others...>>
    : native::AsUnion<std::variant<First, Others...>, First, Others...> {};

template <NativeType First, NativeType... Others>
  requires(!HasUserType<std::variant<std::monostate, First, Others...>>)
struct Native<std::variant<std::monostate, First, Others...>>
    : native::AsUnion<std::variant<std::monostate, First, Others...>, First, Others...> {};

// As a literal of a DataFrame, or a parameter of a statement.
template <class... Members>
Value to_value(const std::variant<Members...>& object) {
  return value_at(to_column(std::vector<std::variant<Members...>>{object}), 0);
}

}  // namespace graft

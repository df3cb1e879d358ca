#pragma once

// Structs that Boost.Hana reflects, pairs and tuples.

#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>
#include <string>
#include <tuple>
#include <utility>

#include "graft/session/native/native.h"

namespace graft {
namespace native {

// Each kind of record has names(), and tie(), which gives references to an object's fields.
template <class T>
struct Fields;

template <class T>
  requires(boost::hana::Struct<T>::value && !HasUserType<T>)
struct Fields<T> {
  static std::vector<std::string> names() {
    return boost::hana::unpack(boost::hana::accessors<T>(), [](auto... field) {
      return std::vector<std::string>{std::string(boost::hana::first(field).c_str())...};
    });
  }
  static auto tie(auto& object) {
    return boost::hana::unpack(boost::hana::accessors<T>(), [&](auto... field) {
      return std::tie(boost::hana::second(field)(object)...);
    });
  }
  static T make(auto&&... values) {
    T object{};
    tie(object) = std::forward_as_tuple(std::forward<decltype(values)>(values)...);
    return object;
  }
};

// As in Spark, their fields are `_1`, `_2` and so on, and they go by position.
template <class T>
struct NumberedFields {
  static constexpr bool by_position = true;
  static std::vector<std::string> names() {
    std::vector<std::string> names;
    for (size_t i = 1; i <= std::tuple_size_v<T>; ++i) names.push_back("_" + std::to_string(i));
    return names;
  }
  static auto tie(auto& object) {
    return std::apply([](auto&... field) { return std::tie(field...); }, object);
  }
  static T make(auto&&... values) { return T(std::forward<decltype(values)>(values)...); }
};
template <class A, class B>
struct Fields<std::pair<A, B>> : NumberedFields<std::pair<A, B>> {};
template <class... Parts>
struct Fields<std::tuple<Parts...>> : NumberedFields<std::tuple<Parts...>> {};

template <class T>
concept Record = requires { Fields<T>::names(); };

template <class T>
using Tied = decltype(Fields<T>::tie(std::declval<T&>()));

template <class T, class References = Tied<T>,
          class Positions = std::make_index_sequence<std::tuple_size_v<References>>>
struct InFields;

template <class T, class... Parts, size_t... I>
struct InFields<T, std::tuple<Parts&...>, std::index_sequence<I...>> {
  static_assert((NativeType<Parts> && ...),
                "a field has no SQL type: reflect it with Hana, or specialize graft::UserType");
  static constexpr bool borrows = (graft::borrows<Parts> || ...);

  static const Schema& schema() {
    static const Schema fields = [] {
      const auto names = Fields<T>::names();
      return Schema{Field{names[I], sql_type<Parts>(), is_nullable<Parts>}...};
    }();
    return fields;
  }
  static DataType type() { return DataType::structure(schema()); }

  static Column write_field(size_t position, DataType type, size_t size, auto get) {
    Column column;
    const auto write = [&]<size_t P, class Part>() {
      column = Native<Part>::write(
          type, size, [get](size_t i) -> auto& { return std::get<P>(Fields<T>::tie(get(i))); });
    };
    ((position == I ? write.template operator()<I, Parts>() : void()), ...);
    return column;
  }
  static Column write(DataType type, size_t size, auto get) {
    auto column = new_column(type, size);
    size_t position = 0;
    for (const Field& wanted : type.fields()) {
      while (schema().at(position).name != wanted.name) ++position;
      column->children.push_back(write_field(position, wanted.type, size, get));
    }
    return column;
  }

  struct Reader {
    explicit Reader(const Column& column) : Reader(column->children) {}
    explicit Reader(std::span<const Column> columns) : fields(ColumnReader<Parts>(columns[I])...) {}
    T operator()(size_t row) const { return Fields<T>::make(std::get<I>(fields)(row)...); }
    std::tuple<ColumnReader<Parts>...> fields;
  };
};

}  // namespace native

template <native::Record T>
struct Native<T> : native::InFields<T> {};

}  // namespace graft

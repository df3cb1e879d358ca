#pragma once

// A class of your own as a SQL type, stored as some type that is mapped already:
//
//   template <>
//   struct graft::UserType<Point> {
//     static constexpr auto name = "point";
//     struct Stored { BOOST_HANA_DEFINE_STRUCT(Stored, (double, x), (double, y)); };
//     static Stored store(const Point& point) { return {point.x(), point.y()}; }
//     static Point load(const Stored& stored) { return {stored.x, stored.y}; }
//
//     // Each of these is optional. See docs/types.md.
//     static std::string print(const Point& point);
//     static std::optional<Point> parse(std::string_view text);
//     static Key key(const Point& point);  // of a mapped type, whose equality and order it takes
//     static constexpr std::tuple casts{[](const Point& point) { return point.length(); }};
//   };

#include <functional>
#include <string_view>
#include <tuple>
#include <typeinfo>

#include "graft/algebra/user_types/behaviour.h"
#include "graft/session/native/scalars.h"

namespace graft {
namespace native {

[[noreturn]] void throw_malformed(std::string_view text, DataType type);

template <class From, class F>
ColumnMap each_value(F f) {
  using To = std::decay_t<std::invoke_result_t<F, From>>;
  static_assert(NativeType<To> && !borrows<To>,
                "a key or a cast gives a type that is mapped to SQL, and owns its data");
  return [f](const Column& values) {
    const typename Native<From>::Reader read(values);
    std::vector<To> results;
    results.reserve(values->size);
    for (size_t row = 0; row < values->size; ++row) results.push_back(f(read(row)));
    return to_column(results);
  };
}

template <class T, class To, class From>
UserCast cast_from_signature(std::function<To(From)> f) {
  static_assert(std::same_as<std::decay_t<From>, T> || std::same_as<To, T>,
                "a cast takes or gives the type itself");
  return {sql_type<std::decay_t<From>>(), sql_type<To>(),
          each_value<std::decay_t<From>>(std::move(f))};
}

template <class T>
concept Prints = requires { &UserType<T>::print; };
template <class T>
concept Parses = requires { &UserType<T>::parse; };

template <class T>
T parsed(std::string_view text) {
  if (auto value = UserType<T>::parse(text)) return *std::move(value);
  throw_malformed(text, sql_type<T>());
}

template <class T, class Stored>
std::vector<UserCast> casts_of() {
  std::vector<UserCast> casts;
  const auto add = [&](auto... f) {
    (casts.push_back(cast_from_signature<T>(std::function(f))), ...);
  };
  if constexpr (requires { UserType<T>::casts; }) std::apply(add, UserType<T>::casts);
  if constexpr (Prints<T>) add([](const T& one) { return std::string(UserType<T>::print(one)); });
  if constexpr (Parses<T>) add(parsed<T>);
  // By way of the class, which may refuse a value or put it in a normal form.
  casts.push_back({sql_type<T>().without_name(), sql_type<T>(),
                   each_value<Stored>([](const Stored& one) { return UserType<T>::load(one); })});
  return casts;
}

}  // namespace native

template <HasUserType T>
struct Native<T> {
  using Stored = std::decay_t<decltype(UserType<T>::store(std::declval<const T&>()))>;

  // No column has the type before its behaviour is known, whether or not a session registers it.
  static DataType type() {
    const DataType type = DataType::named(UserType<T>::name, sql_type<Stored>());
    TypeBehaviour behaviour{typeid(T).name(), native::Prints<T>, native::Parses<T>};
    behaviour.casts = native::casts_of<T, Stored>;
    if constexpr (requires { &UserType<T>::key; }) {
      const auto key = [](const T& one) { return UserType<T>::key(one); };
      using Key = decltype(key(std::declval<const T&>()));
      static_assert(!is_nullable<Key>, "every value has a key");
      behaviour.key_type = sql_type<Key>();
      behaviour.key = native::each_value<T>(key);
    }
    define_behaviour(type, std::move(behaviour));
    return type;
  }

  static Column write(DataType type, size_t size, auto get) {
    std::vector<Stored> stored;
    stored.reserve(size);
    for (size_t i = 0; i < size; ++i) stored.push_back(UserType<T>::store(get(i)));
    return Native<Stored>::write(
        type, size, [&](size_t i) -> decltype(auto) { return std::as_const(stored)[i]; });
  }

  struct Reader {
    explicit Reader(const Column& column) : stored(column) {}
    T operator()(size_t row) const { return UserType<T>::load(stored(row)); }
    typename Native<Stored>::Reader stored;
  };
};

// As a literal of a DataFrame, or a parameter of a statement.
template <HasUserType T>
Value to_value(const T& object) {
  return value_at(to_column(std::vector{object}), 0);
}

}  // namespace graft

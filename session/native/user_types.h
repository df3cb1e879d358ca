#pragma once

// A class of your own as a SQL type, stored as some type that is mapped already:
//
//   template <>
//   struct graft::UserType<Point> {
//     static constexpr auto name = "point";
//     struct Stored { BOOST_HANA_DEFINE_STRUCT(Stored, (double, x), (double, y)); };
//     static Stored store(const Point& point) { return {point.x(), point.y()}; }
//     static Point load(const Stored& stored) { return {stored.x, stored.y}; }
//   };

#include "graft/session/native/native.h"

namespace graft {

template <HasUserType T>
struct Native<T> {
  using Stored = decltype(UserType<T>::store(std::declval<const T&>()));

  static DataType type() { return DataType::named(UserType<T>::name, sql_type<Stored>()); }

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

}  // namespace graft

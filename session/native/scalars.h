#pragma once

// Numbers, enums, text, bytes and times.

#include <bit>
#include <chrono>
#include <concepts>
#include <limits>
#include <string>
#include <string_view>
#include <tuple>

#include "graft/session/native/native.h"

namespace graft {

// SQL's DECIMAL(Precision, Scale): `Decimal<10, 2>{150}` is 1.50.
template <int Precision, int Scale>
struct Decimal {
  std::conditional_t<Precision <= DataType::max_narrow_precision, int64_t, Int128> unscaled = 0;
  auto operator<=>(const Decimal&) const = default;
};

namespace native {

// For a type that is one fixed-size slot. `Codec` has type(), store(T) and load(slot).
template <class T, class Codec>
struct InSlots : Codec {
  using Slot = decltype(Codec::store(std::declval<const T&>()));

  static Column write(DataType type, size_t size, auto get) {
    auto column = new_column(type, size);
    Slot* __restrict slots = column->allocate_data<Slot>(size);
    // Objects come from main memory faster in several streams than in one. Values that are
    // computed, as a lambda's are, keep their order.
    constexpr size_t streams = 4;
    const size_t each = std::is_reference_v<decltype(get(0))> ? size / streams : 0;
    for (size_t i = 0; i < each; ++i) {
      for (size_t k = 0; k < streams; ++k) slots[k * each + i] = Codec::store(get(k * each + i));
    }
    for (size_t i = each * streams; i < size; ++i) slots[i] = Codec::store(get(i));
    return column;
  }
  struct Reader {
    explicit Reader(const Column& column) : slots(column->slots<Slot>()) {}
    T operator()(size_t row) const { return Codec::load(slots[row]); }
    const Slot* slots;
  };
};

template <class To, class Codec>
To narrowed(Int128 value) {
  if (value < std::numeric_limits<To>::min() || value > std::numeric_limits<To>::max()) {
    throw_out_of_range(Codec::type());
  }
  return static_cast<To>(value);
}

template <class T, class Slot, TypeId id>
struct AsItIs {
  static DataType type() { return id; }
  static Slot store(T value) { return value; }
  static T load(Slot slot) { return static_cast<T>(slot); }
};

template <size_t bytes>
using SignedOf = std::tuple_element_t<std::countr_zero(bytes),
                                      std::tuple<int8_t, int16_t, int32_t, int64_t, Int128>>;

// An unsigned integer takes the next wider type, as it does in Parquet.
template <class T>
struct Integer {
  using Slot = SignedOf<std::is_signed_v<T> ? sizeof(T) : 2 * sizeof(T)>;

  static DataType type() {
    if constexpr (sizeof(Slot) > 8) return DataType::decimal(20, 0);
    return static_cast<TypeId>(static_cast<int>(TypeId::tinyint) + std::countr_zero(sizeof(Slot)));
  }
  static Slot store(T value) { return value; }
  static T load(Slot slot) { return narrowed<T, Integer>(slot); }
};

template <class T>
struct Enum : Integer<std::underlying_type_t<T>> {
  using Number = std::underlying_type_t<T>;
  static auto store(T value) { return Integer<Number>::store(static_cast<Number>(value)); }
  static T load(auto slot) { return static_cast<T>(Integer<Number>::load(slot)); }
};

template <int Precision, int Scale>
struct Digits {
  static DataType type() { return DataType::decimal(Precision, Scale); }
  static auto store(Decimal<Precision, Scale> value) {
    constexpr Int128 limit = [] {
      Int128 power = 1;
      for (int i = 0; i < Precision; ++i) power *= 10;
      return power;
    }();
    if (value.unscaled <= -limit || value.unscaled >= limit) throw_out_of_range(type());
    return value.unscaled;
  }
  static Decimal<Precision, Scale> load(auto slot) { return {slot}; }
};

// A duration or a time point, as a count of `Unit`s. What is finer than either is floored.
template <class T, class Duration, class Unit, class Slot, TypeId id>
struct Ticks {
  template <class Period>
  using Wide = std::chrono::duration<Int128, Period>;

  static DataType type() { return id; }
  static Slot store(T value) {
    const Wide<typename Duration::period> since((value - T()).count());
    return narrowed<Slot, Ticks>(std::chrono::floor<Wide<typename Unit::period>>(since).count());
  }
  static T load(Slot slot) {
    const Wide<typename Unit::period> since(slot);
    const Int128 count = std::chrono::floor<Wide<typename Duration::period>>(since).count();
    return T(Duration(narrowed<typename Duration::rep, Ticks>(count)));
  }
};

template <class T, class Duration, class Unit, class Slot, TypeId id>
using InTicks = InSlots<T, Ticks<T, Duration, Unit, Slot, id>>;

struct CivilDate {
  static DataType type() { return TypeId::date; }
  static int32_t store(std::chrono::year_month_day date) {
    if (!date.ok()) throw_out_of_range(type());
    return static_cast<int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
  }
  static std::chrono::year_month_day load(int32_t slot) {
    const std::chrono::year_month_day date(std::chrono::sys_days(std::chrono::days{slot}));
    if (store(date) != slot) throw_out_of_range(type());
    return date;
  }
};

// The bytes are copied, so that no result points into the user's objects.
template <class T, TypeId id>
struct InBytes {
  static DataType type() { return id; }
  static Column write(DataType type, size_t size, auto get) {
    auto column = new_column(type, size);
    auto* slots = column->allocate_data<StringRef>(size);
    Arena arena;
    for (size_t i = 0; i < size; ++i) {
      const auto& bytes = get(i);
      if (bytes.size() > StringRef::max_size) throw_out_of_range(type);
      slots[i] = arena.copy({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }
    column->share_strings(arena);
    return column;
  }
  struct Reader {
    explicit Reader(const Column& column) : slots(column->slots<StringRef>()) {}
    T operator()(size_t row) const {
      const auto* first = reinterpret_cast<const typename T::value_type*>(slots[row].data());
      return T(first, first + slots[row].size());
    }
    const StringRef* slots;
  };
};

template <class T>
concept InMonths = std::same_as<T, std::chrono::months> || std::same_as<T, std::chrono::years>;

}  // namespace native

template <>
struct Native<bool> : native::InSlots<bool, native::AsItIs<bool, int8_t, TypeId::boolean>> {};
template <>
struct Native<float> : native::InSlots<float, native::AsItIs<float, float, TypeId::float32>> {};
template <>
struct Native<double> : native::InSlots<double, native::AsItIs<double, double, TypeId::float64>> {};
template <std::integral T>
  requires(sizeof(T) <= 8)
struct Native<T> : native::InSlots<T, native::Integer<T>> {};
template <class T>
  requires(std::is_enum_v<T> && !HasUserType<T>)
struct Native<T> : native::InSlots<T, native::Enum<T>> {};
template <int Precision, int Scale>
struct Native<Decimal<Precision, Scale>>
    : native::InSlots<Decimal<Precision, Scale>, native::Digits<Precision, Scale>> {};

template <>
struct Native<std::string> : native::InBytes<std::string, TypeId::string> {};
template <>
struct Native<std::string_view> : native::InBytes<std::string_view, TypeId::string> {
  static constexpr bool borrows = true;
};
template <>
struct Native<std::vector<std::byte>> : native::InBytes<std::vector<std::byte>, TypeId::binary> {};

template <>
struct Native<std::chrono::year_month_day>
    : native::InSlots<std::chrono::year_month_day, native::CivilDate> {};
template <>
struct Native<std::chrono::sys_days> : native::InTicks<std::chrono::sys_days, std::chrono::days,
                                                       std::chrono::days, int32_t, TypeId::date> {};
template <class D>
  requires std::integral<typename D::rep>
struct Native<std::chrono::sys_time<D>>
    : native::InTicks<std::chrono::sys_time<D>, D, std::chrono::microseconds, int64_t,
                      TypeId::timestamp> {};
template <class D>
  requires std::integral<typename D::rep>
struct Native<std::chrono::local_time<D>>
    : native::InTicks<std::chrono::local_time<D>, D, std::chrono::microseconds, int64_t,
                      TypeId::timestamp_ntz> {};
template <native::InMonths D>
struct Native<D>
    : native::InTicks<D, D, std::chrono::months, int32_t, TypeId::year_month_interval> {};
template <std::integral Rep, class Period>
  requires(!native::InMonths<std::chrono::duration<Rep, Period>>)
struct Native<std::chrono::duration<Rep, Period>>
    : native::InTicks<std::chrono::duration<Rep, Period>, std::chrono::duration<Rep, Period>,
                      std::chrono::microseconds, int64_t, TypeId::day_time_interval> {};

}  // namespace graft

#pragma once

// What kernel.h and accumulator.h share: how plain C++ parameters are read from columns.

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "graft/algebra/interfaces/function.h"
#include "graft/trees/error.h"

namespace graft {

// What the `error` method of a kernel or an aggregate has to word its error with.
struct Failure {
  std::vector<Value> arguments;  // of the row that failed; none for an aggregate
  DataType result;
};

// The slots of a call's arguments.
struct Slots {
  const void* const* first;  // for each argument, the slot of row 0
  const size_t* steps;       // the bytes from one row to the next: 0 for a constant

  const void* at(size_t argument, size_t row) const {
    return static_cast<const char*>(first[argument]) + (row == 0 ? 0 : row * steps[argument]);
  }
};

// As a kernel's last parameter: all the remaining arguments. The kernel's constructor notes how
// many there are.
template <class T>
struct Variadic;

namespace detail {

template <class T>
struct Parameter {
  static constexpr uint8_t size = sizeof(T);
  // An Int128 in a hash table or a state is aligned only to 8.
  static T read(const void* slot) {
    T value;
    std::memcpy(&value, slot, sizeof value);
    return value;
  }
};
template <>
struct Parameter<const StringRef&> {
  static constexpr uint8_t size = sizeof(StringRef);
  static const StringRef& read(const void* slot) { return *static_cast<const StringRef*>(slot); }
};
template <>
struct Parameter<std::string_view> : Parameter<const StringRef&> {
  static std::string_view read(const void* slot) {
    return static_cast<const StringRef*>(slot)->view();
  }
};

// One argument, held in registers for the length of a loop.
template <class T>
struct Cursor {
  static constexpr uint8_t size = Parameter<T>::size;

  Cursor(Slots slots, size_t argument) : first(slots.first[argument]) {
    if (slots.steps) step = slots.steps[argument];
  }
  decltype(auto) operator[](size_t row) const {
    return Parameter<T>::read(static_cast<const char*>(first) + row * step);
  }

  const void* first;
  size_t step = 0;
};

template <class T>
struct Cursor<Variadic<T>> {
  static constexpr uint8_t size = 0;

  Cursor(Slots slots, size_t argument)
      : rest{slots.first + argument, slots.steps ? slots.steps + argument : nullptr} {}
  Variadic<T> operator[](size_t row) const { return {rest, row}; }

  Slots rest;
};

// Some columns as slots. The first `read` of them are decoded; all count for `nulls()`.
class SlotColumns {
 public:
  SlotColumns(std::span<const Column> columns, size_t read, size_t rows);

  Slots slots() const { return {first_.data(), steps_.data()}; }
  // 1 for each row in which some column is NULL. Null if there is no such row.
  const uint8_t* nulls() const { return nulls_; }
  std::span<const Column> decoded() const { return decoded_; }

 private:
  void add_nulls(const ColumnData& column, size_t rows);

  absl::InlinedVector<Column, 4> decoded_;
  absl::InlinedVector<const void*, 4> first_;
  absl::InlinedVector<size_t, 4> steps_;
  const uint8_t* nulls_ = nullptr;
  std::shared_ptr<uint8_t[]> merged_nulls_;
};

// What is known of a kernel's or an aggregate's struct once its type is gone.
struct Erased {
  std::span<const uint8_t> slot_sizes;  // of the result, then of each parameter; 0 for a Variadic
  size_t plain_size;
  void (*destroy)(const void* prepared);
  Error (*error)(const void* prepared, const Failure& failure);

  // Catches a struct whose C++ types do not hold the SQL types that it was registered with.
  void check(const Binding& binding) const;
};

template <class T>
concept Fallible = requires { &T::error; };

// A struct without members takes no memory, so its `prepared` is null.
template <class T>
decltype(auto) prepared_as(const void* prepared) {
  if constexpr (std::is_empty_v<T>) {
    return T{};
  } else {
    return *static_cast<const T*>(prepared);
  }
}

template <class T>
const void* store_prepared(T&& value) {
  if constexpr (std::is_empty_v<T>) {
    return nullptr;
  } else {
    return new T(std::forward<T>(value));
  }
}

template <class T>
T prepare(const Binding& binding) {
  if constexpr (std::is_constructible_v<T, const Binding&>) {
    return T(binding);
  } else {
    return T{};
  }
}

template <class T>
constexpr Erased erase(std::span<const uint8_t> slot_sizes) {
  Erased erased{slot_sizes, 0, nullptr, nullptr};
  if constexpr (!std::is_empty_v<T>) {
    erased.destroy = [](const void* prepared) { delete static_cast<const T*>(prepared); };
    if constexpr (requires { requires T::plain; }) erased.plain_size = sizeof(T);
  }
  if constexpr (Fallible<T>) {
    erased.error = [](const void* prepared, const Failure& failure) {
      return prepared_as<T>(prepared).error(failure);
    };
  }
  return erased;
}

}  // namespace detail

template <class T>
struct Variadic {
  decltype(auto) operator[](size_t i) const { return detail::Parameter<T>::read(slots.at(i, row)); }

  Slots slots;
  size_t row;
};

}  // namespace graft

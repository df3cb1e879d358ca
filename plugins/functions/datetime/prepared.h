#pragma once

// Patterns and zones as arguments. A constant one is read once, when the function is bound, and
// any other whenever it differs from the row before.

#include <optional>
#include <string_view>

#include "graft/algebra/data/datetime_pattern.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/datetime/clock.h"

namespace graft::functions {

// For a Variadic whose arguments differ in type.
template <class T, class Declared>
decltype(auto) argument_as(Variadic<Declared> arguments, size_t i) {
  return Variadic<T>{arguments.slots, arguments.row}[i];
}

// Where the call has no argument `index`, the pattern is `yyyy-MM-dd HH:mm:ss`.
class PatternArgument {
 public:
  PatternArgument(const Binding& binding, size_t index, DatetimePattern::Use use);

  // Null if it is not valid. Good until the next call on this thread.
  const DatetimePattern* get(Slots slots, size_t row) const;
  // What is wrong with it, if anything.
  std::optional<Error> error(const Failure& failure) const;

 private:
  size_t index_;
  DatetimePattern::Use use_;
  std::optional<DatetimePattern> constant_;
};

// Where the call has no argument `index`, the clock is `otherwise`.
class ZoneArgument {
 public:
  ZoneArgument(const Binding& binding, size_t index, Clock otherwise);

  // As for a pattern.
  const Clock* get(Slots slots, size_t row) const {
    return constant_ ? &*constant_ : look_up(Variadic<std::string_view>{slots, row}[index_]);
  }
  std::optional<Error> error(const Failure& failure) const;

 private:
  static const Clock* look_up(std::string_view name);

  size_t index_;
  std::optional<Clock> constant_;
};

}  // namespace graft::functions

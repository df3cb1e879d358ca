#pragma once

// The binary arithmetic operators, whose overloads lie in several files.

#include <cstdint>
#include <string_view>

#include "graft/algebra/interfaces/kernel.h"

namespace graft::functions {

enum class Operator : uint8_t { add, subtract, multiply, divide, div, remainder, pmod };

constexpr std::string_view spelling(Operator op) {
  constexpr std::string_view spellings[] = {"+", "-", "*", "/", "div", "%", "pmod"};
  return spellings[static_cast<size_t>(op)];
}

KernelPtr bind_decimal_arithmetic(Operator op, const Binding& binding);

// Where an operand is a date, a timestamp or an interval.
Signature resolve_temporal_arithmetic(Operator op, const Arguments& arguments);
// The same, apart from two intervals, which are integers like any others.
KernelPtr bind_temporal_arithmetic(Operator op, const Binding& binding);

}  // namespace graft::functions

#include <bit>
#include <functional>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

template <class Operation, class... T>
struct Bitwise {
  using Result = std::common_type_t<T...>;
  Status operator()(Result& out, T... x) const {
    out = static_cast<Result>(Operation{}(x...));
    return Status::ok;
  }
};

enum class Shifting : uint8_t { left, right, right_unsigned };

template <Shifting Kind, class T>
struct ShiftBits {
  Status operator()(T& out, T x, int32_t distance) const {
    const auto bits = static_cast<std::make_unsigned_t<T>>(x);
    distance &= 8 * sizeof(T) - 1;
    if (Kind == Shifting::right) {
      out = x >> distance;
    } else {
      out = static_cast<T>(Kind == Shifting::left ? bits << distance : bits >> distance);
    }
    return Status::ok;
  }
};

struct CountBits {
  Status operator()(int32_t& out, int64_t x) const {
    out = std::popcount(static_cast<uint64_t>(x));
    return Status::ok;
  }
};

template <class T>
struct GetBit {
  Status operator()(int8_t& out, T x, int32_t position) const {
    if (position < 0 || position >= int{8 * sizeof(T)}) return Status::failed;
    out = static_cast<int8_t>(x >> position & 1);
    return Status::ok;
  }
  static Error error(const Failure& failure) {
    return {"INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE",
            fmt::format("The position of a bit must be from 0 to {}, not {}.", 8 * sizeof(T) - 1,
                        failure.arguments[1].integer())};
  }
};

// Bitmaps number their buckets from 1 up for positive values, and from 0 down for the others.
inline constexpr int64_t bitmap_bits = 32768;

struct BitmapBucket {
  Status operator()(int64_t& out, int64_t x) const {
    out = x > 0 ? 1 + (x - 1) / bitmap_bits : x / bitmap_bits;
    return Status::ok;
  }
};

struct BitmapPosition {
  Status operator()(int64_t& out, int64_t x) const {
    out = x > 0 ? (x - 1) % bitmap_bits : -(x % bitmap_bits);
    return Status::ok;
  }
};

struct BitmapCount {
  Status operator()(int64_t& out, std::string_view bitmap) const {
    for (const char byte : bitmap) out += std::popcount(static_cast<uint8_t>(byte));
    return Status::ok;
  }
};

namespace {

using enum TypeId;

Signature resolve_shift(const Arguments& arguments) {
  arguments.expect_count(2);
  const DataType type = arguments.type(0).is(bigint) ? bigint : integer;
  return {.parameters = arguments.as({type, integer}), .result = type, .can_fail = false};
}

template <Shifting Kind>
KernelPtr bind_shift(const Binding& binding) {
  return binding.result.is(bigint) ? kernel_of<ShiftBits<Kind, int64_t>>(binding)
                                   : kernel_of<ShiftBits<Kind, int32_t>>(binding);
}

Signature resolve_bit_count(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = arguments.type(0);
  if (!type.is_integral() && !type.is(boolean) && !type.is(null)) {
    arguments.reject(0, "an integer or a boolean");
  }
  return {.parameters = {bigint}, .result = integer, .can_fail = false};
}

Signature resolve_bit_get(const Arguments& arguments) {
  arguments.expect_count(2);
  const DataType type = arguments.type(0).is(null) ? integer : arguments.type(0);
  if (!type.is_integral()) arguments.reject(0, "an integer");
  return {.parameters = arguments.as({type, integer}), .result = tinyint};
}

KernelPtr bind_bit_get(const Binding& binding) {
  return with_integer(argument_type(binding, 0),
                      [&]<class T>(T) { return kernel_of<GetBit<T>>(binding); });
}

Signature resolve_bitmap_count(const Arguments& arguments) {
  arguments.expect_count(1);
  if (!arguments.type(0).is(binary)) arguments.reject(0, "BINARY");
  return {.parameters = {binary}, .result = bigint, .can_fail = false};
}

Signature resolve_bitwise(const Arguments& arguments) {
  arguments.expect_count(arguments.function() == "~" ? 1 : 2);
  DataType type = common_type(arguments.types());
  if (!type) arguments.reject_all("BINARY_OP_DIFF_TYPES");
  if (type.is(TypeId::null)) type = TypeId::integer;
  if (!type.is_integral()) arguments.reject_all("BINARY_OP_WRONG_TYPE");
  return {.parameters = std::vector(arguments.size(), type), .result = type, .can_fail = false};
}

template <class Operation>
KernelPtr bind_binary(const Binding& binding) {
  return with_integer(binding.result,
                      [&]<class T>(T) { return kernel_of<Bitwise<Operation, T, T>>(binding); });
}

KernelPtr bind_complement(const Binding& binding) {
  return with_integer(binding.result,
                      [&]<class T>(T) { return kernel_of<Bitwise<std::bit_not<>, T>>(binding); });
}

}  // namespace

void define_bitwise(Module& module) {
  define_function(module, {"&"}, resolve_bitwise, bind_binary<std::bit_and<>>);
  define_function(module, {"|"}, resolve_bitwise, bind_binary<std::bit_or<>>);
  define_function(module, {"^"}, resolve_bitwise, bind_binary<std::bit_xor<>>);
  define_function(module, {"~"}, resolve_bitwise, bind_complement);
  define_function(module, {"shiftleft"}, resolve_shift, bind_shift<Shifting::left>);
  define_function(module, {"shiftright"}, resolve_shift, bind_shift<Shifting::right>);
  define_function(module, {"shiftrightunsigned"}, resolve_shift,
                  bind_shift<Shifting::right_unsigned>);
  define_function(module, {"bit_count"}, resolve_bit_count, kernel_of<CountBits>);
  define_function(module, {"bit_get", "getbit"}, resolve_bit_get, bind_bit_get);
  define_function<BitmapBucket>(module, {"bitmap_bucket_number"}, {bigint}, bigint);
  define_function<BitmapPosition>(module, {"bitmap_bit_position"}, {bigint}, bigint);
  define_function(module, {"bitmap_count"}, resolve_bitmap_count, kernel_of<BitmapCount>);
}

}  // namespace graft::functions

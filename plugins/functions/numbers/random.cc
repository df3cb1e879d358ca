// Random numbers and strings. From a seed, the first partition's are Spark's.

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "graft/algebra/data/coercion.h"
#include "graft/algebra/interfaces/per_partition.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/murmur3.h"
#include "graft/plugins/functions/numbers/exact.h"
#include "graft/plugins/functions/row_arguments.h"

namespace graft::functions {
namespace {

using enum TypeId;

// Marsaglia's xorshift, with Java's ways to turn its bits into numbers.
class Generator {
 public:
  explicit Generator(uint64_t seed) {
    const uint64_t big_endian = __builtin_bswap64(seed);
    const std::string_view bytes(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
    const uint32_t low = murmur3(bytes, 0x3C074A61);
    state_ = uint64_t{murmur3(bytes, low)} << 32 | low;
  }

  uint64_t bits(int count) {
    state_ ^= state_ << 21;
    state_ ^= state_ >> 35;
    state_ ^= state_ << 4;
    return state_ & ((uint64_t{1} << count) - 1);
  }

  double fraction() {
    const uint64_t high = bits(26);
    return static_cast<double>(high << 27 | bits(27)) * 0x1p-53;
  }

  // The polar method gives two at a time.
  double gaussian() {
    if (const auto spare = std::exchange(spare_, std::nullopt)) return *spare;
    while (true) {
      const double x = 2 * fraction() - 1;
      const double y = 2 * fraction() - 1;
      const double square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      const double factor = std::sqrt(-2 * std::log(square) / square);
      spare_ = y * factor;
      return x * factor;
    }
  }

 private:
  uint64_t state_;
  std::optional<double> spare_;
};

uint64_t fresh_seed() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

// One use of a random function.
class Stream {
 public:
  template <class Draw>
  Column draw(std::span<const Column> seed, size_t rows, Draw draw) {
    if (seed.empty() || rows == 0) {
      Generator own(fresh_seed());
      return draw(own);
    }
    const uint64_t given = seed[0]->is_null(0) ? 0 : value_at(seed[0], 0).integer();
    return draw(seeded_.get(
        [&](uint64_t partition) { return Generator(seed_of_partition(given, partition)); }));
  }

 private:
  PerPartition<Generator> seeded_;
};

template <double (Generator::*Next)()>
KernelPtr bind_doubles(const Binding& /*binding*/) {
  return column_kernel([stream = std::make_shared<Stream>()](auto seed, size_t rows) {
    return stream->draw(seed, rows, [&](Generator& generator) {
      auto result = new_column(float64, rows);
      std::generate_n(result->allocate_data<double>(rows), rows,
                      [&] { return (generator.*Next)(); });
      return result;
    });
  });
}

// The seed, if there is one, follows the `Count` arguments.
template <void (*Draw)(ColumnBuilder&, Generator&, RowArguments), size_t Count>
KernelPtr bind_draws(const Binding& binding) {
  return column_kernel(
      [stream = std::make_shared<Stream>(), type = binding.result](auto columns, size_t rows) {
        return stream->draw(columns.subspan(Count), rows, [&](Generator& generator) {
          ColumnBuilder out(type);
          for (size_t row = 0; row < rows; ++row) Draw(out, generator, {columns, row});
          return out.finish();
        });
      });
}

double as_double(const Value& number) {
  const DataType type = number.type();
  return type.is_floating() ? number.real() : nearest_double(number.wide(), -type.scale());
}

void draw_uniform(ColumnBuilder& out, Generator& generator, RowArguments in) {
  if (in.is_null(0) || in.is_null(1)) return out.append_null();
  const double low = as_double(in.value(0));
  const double x = low + (as_double(in.value(1)) - low) * generator.fraction();
  const DataType type = out.type();
  if (type.is_floating()) return out.append(Value::of_real(type, x));
  if (type.is_integral()) return out.append(Value::of_integer(type, static_cast<Int128>(x)));
  const auto [digits, exponent] = shortest_digits(x);
  const Int128 unscaled = wide_shift(digits, exponent + type.scale(), Rounding::half_up);
  if (unscaled > largest_unscaled(type) || -unscaled > largest_unscaled(type)) {
    throw Error("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
                fmt::format("`uniform` drew {}, which does not fit in {}.", x, to_sql(type)));
  }
  out.append(Value::of_integer(type, unscaled));
}

void draw_string(ColumnBuilder& out, Generator& generator, RowArguments in) {
  constexpr std::string_view alphabet =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const int32_t length = in.is_null(0) ? 0 : in.integer(0);
  if (length < 0) {
    throw Error("INVALID_PARAMETER_VALUE.LENGTH", "The length of `randstr` cannot be negative.");
  }
  std::string text(length, ' ');
  for (char& letter : text)
    letter = alphabet[std::abs(static_cast<int32_t>(generator.bits(32)) % 62)];
  out.append_string(text);
}

// Version 4, of RFC 4122's variant.
void draw_uuid(ColumnBuilder& out, Generator& generator, RowArguments /*in*/) {
  out.append_string(fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", generator.bits(32),
                                generator.bits(16), generator.bits(12), generator.bits(14) | 0x8000,
                                generator.bits(48)));
}

Signature seeded(const Arguments& arguments, std::vector<DataType> parameters, DataType result) {
  const size_t seed = parameters.size();
  arguments.expect_count(seed, seed + 1);
  for (size_t i = 0; i < seed; ++i) expect_foldable(arguments, i);
  if (arguments.size() > seed) {
    if (seed > 0) expect_foldable(arguments, seed);
    if (!foldable(arguments[seed])) {
      throw Error("SEED_EXPRESSION_IS_UNFOLDABLE",
                  fmt::format("The seed of `{}` must be a constant.", arguments.function()));
    }
    const DataType type = arguments.type(seed);
    if (!type.is_integral() && !type.is(null)) arguments.reject(seed, "an integer");
    parameters.push_back(type);
  }
  return {.parameters = std::move(parameters),
          .result = result,
          .strict = false,
          .never_null = true,
          .can_fail = false,
          .deterministic = false};
}

Signature resolve_randstr(const Arguments& arguments) {
  Signature signature = seeded(arguments, {integer}, string);
  arguments.as(0, integer);
  signature.can_fail = true;
  return signature;
}

Signature resolve_uniform(const Arguments& arguments) {
  Signature signature = seeded(arguments, {float64, float64}, float64);
  for (const size_t i : {0, 1}) {
    if (arguments.type(i).is(string)) arguments.reject(i, "a number");
  }
  const DataType low = arguments.as_number(0);
  const DataType high = arguments.as_number(1);
  signature.parameters[0] = low;
  signature.parameters[1] = high;
  signature.never_null = false;
  if (low.is(float64) || high.is(float64)) return signature;
  if (low.is(float32) || high.is(float32)) {
    signature.result = float32;
  } else if (low.is(decimal) != high.is(decimal)) {
    signature.result = low.is(decimal) ? low : high;
    signature.can_fail = true;
  } else {
    signature.result = common_type(low, high) == low ? low : high;
    signature.can_fail = low.is(decimal);
  }
  return signature;
}

}  // namespace

void define_random(Module& module) {
  const auto giving = [](DataType type) {
    return [type](const Arguments& arguments) { return seeded(arguments, {}, type); };
  };
  define_function(module, {"rand", "random"}, giving(float64), bind_doubles<&Generator::fraction>);
  define_function(module, {"randn"}, giving(float64), bind_doubles<&Generator::gaussian>);
  define_function(module, {"uniform"}, resolve_uniform, bind_draws<draw_uniform, 2>);
  define_function(module, {"randstr"}, resolve_randstr, bind_draws<draw_string, 1>);
  define_function(module, {"uuid"}, giving(string), bind_draws<draw_uuid, 0>);
}

}  // namespace graft::functions

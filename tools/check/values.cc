#include "graft/tools/check/values.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>

#include "graft/trees/error.h"

namespace graft::check {
namespace {

template <class T>
using Limits = std::numeric_limits<T>;
using Values = std::vector<Value>;

Samples stored(DataType type, int weight, std::initializer_list<Int128> usual,
               std::initializer_list<Int128> odd) {
  Samples samples{type, weight, {}, {}};
  for (const Int128 one : usual) samples.usual.push_back(Value::of_integer(type, one));
  for (const Int128 one : odd) samples.odd.push_back(Value::of_integer(type, one));
  return samples;
}

template <class T>
Samples integers(DataType type, int weight, Int128 telling) {
  return stored(type, weight, {0, 1, 2, -1, 3},
                {Limits<T>::min(), Limits<T>::max(), Limits<T>::max() - 1, -2, -3, 4, 5, 7, 10, 12,
                 100, telling});
}

template <class T>
Samples reals(DataType type, int weight) {
  Samples samples{type, weight, {}, {}};
  for (const T one : {0.0, 1.0, 0.5, -1.0, 2.0}) samples.usual.push_back(Value::of_real(type, one));
  for (const T one : {Limits<T>::quiet_NaN(), Limits<T>::quiet_NaN(), Limits<T>::infinity(),
                      -Limits<T>::infinity(), Limits<T>::max(), Limits<T>::denorm_min(), T(-0.0),
                      T(0.1), T(1.5), T(-2.5), T(3), T(0x1p53)}) {
    samples.odd.push_back(Value::of_real(type, one));
  }
  return samples;
}

std::vector<Samples> make_samples() {
  constexpr Int128 new_year = 19723;  // 2024-01-01
  constexpr Int128 hour = 3'600'000'000;
  constexpr Int128 midnight = new_year * 24 * hour;
  constexpr Int128 wide = Int128{10'000'000'000'000} * 100'000'000'000;
  return {
      integers<int32_t>(TypeId::integer, 10, 2024),
      integers<int64_t>(TypeId::bigint, 3, (Int128{1} << 53) + 1),
      integers<int16_t>(TypeId::smallint, 1, 256),
      integers<int8_t>(TypeId::tinyint, 1, 64),
      reals<double>(TypeId::float64, 5),
      reals<float>(TypeId::float32, 1),
      stored(DataType::decimal(6, 2), 2, {0, 100, 50, -100, 200},
             {999'999, -999'999, 1, -1, 149, 150, -250}),
      stored(DataType::decimal(24, 4), 1, {0, 10'000, 5'000, -10'000, 20'000},
             {wide - 1, 1 - wide, 1, 33'333}),
      stored(TypeId::boolean, 3, {0, 1}, {0, 1}),
      {TypeId::string,
       4,
       {"", "a", "b", "ab", "A"},
       {" ",   " a ", "aa",   "aba", "Ab", "ba", "%",  "_",   "a%", "%a", "%a%", "a_",
        "a%a", "a%b", "a\\%", "1",   "01", "10", "-1", "1.5", "é",  "ß",  "İ",   "2024-01-01"}},
      stored(
          TypeId::date, 2, {new_year, new_year - 1, new_year + 365, new_year + 366},
          {0, -1, new_year + 1, new_year + 30, new_year + 59, new_year + 90, -719'162, 2'932'896}),
      stored(TypeId::timestamp, 1, {midnight, midnight - 1, midnight + (12 * hour)},
             {0, -1, midnight + 1, midnight + (24 * hour), midnight + (366 * 24 * hour) - 1}),
  };
}

double as_double(const Value& number) {
  if (number.type().is_floating()) return number.real();
  return static_cast<double>(number.wide()) / std::pow(10, number.type().scale());
}

}  // namespace

std::span<const Samples> all_samples() {
  static const std::vector<Samples> samples = make_samples();
  return samples;
}

const Samples* find_samples(DataType type) {
  const Samples* found = nullptr;
  for (const Samples& samples : all_samples()) {
    if (samples.type == type || (!found && samples.type.is(type.id()))) found = &samples;
  }
  return found;
}

const Samples& samples_of(DataType type) {
  if (const Samples* samples = find_samples(type)) return *samples;
  throw internal_error("There are no samples of the type " + to_string(type) + ".");
}

bool is_extreme(const Value& value) {
  if (value.is_null() || !value.type().is_numeric()) return false;
  return std::isfinite(as_double(value)) && std::abs(as_double(value)) > 200;
}

Values values_around(const Value& value) {
  const DataType type = value.type();
  if (value.is_null() || !find_samples(type)) return {};
  Values values{value};
  if (type.is(TypeId::string)) {
    values.insert(values.end(), {value.bytes() + "a", "a" + value.bytes()});
  } else if (type.is_datetime()) {
    for (const int step : {-1, 1}) values.push_back(Value::of_integer(type, value.wide() + step));
  } else if (type.is_numeric() && std::abs(as_double(value)) < 1e15) {
    for (const Samples& samples : all_samples()) {
      const DataType to = samples.type;
      if (!to.is_numeric()) continue;
      for (const double number : {as_double(value) - 1, as_double(value), as_double(value) + 1}) {
        const auto unscaled = static_cast<Int128>(number * std::pow(10, to.scale()));
        if (to.is_floating()) {
          values.push_back(Value::of_real(to, to.is(TypeId::float32) ? float(number) : number));
        } else if (std::ranges::any_of(samples.odd, [&](const Value& large) {
                     return large.wide() >= std::max(unscaled, -unscaled);
                   })) {
          values.push_back(Value::of_integer(to, unscaled));
        }
      }
    }
  }
  return values;
}

}  // namespace graft::check

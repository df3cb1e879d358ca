#include "graft/plugins/avro/scalar_decoder.h"

#include <absl/container/flat_hash_set.h>

#include <utility>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/power_of_ten.h"
#include "graft/plugins/avro/fault.h"
#include "graft/plugins/avro/sql_types.h"

namespace graft::avro {
namespace {

template <class Slot, class Read>
Step appending(const Target& target, Read read) {
  return [&column = target.column, read](Input& in) {
    const auto slot = static_cast<Slot>(read(in));
    column.append_slot(&slot);
  };
}

Fault out_of_range(const Target& target) {
  return {"FAILED_READ_FILE", fmt::format("a value of `{}` is out of the range of {}", target.path,
                                          to_sql(target.column.type()))};
}

template <class Slot>
Step narrow_decoder(const Target& target) {
  return appending<Slot>(target, [target](Input& in) {
    const int64_t value = in.read_long();
    if (!std::in_range<Slot>(value)) throw out_of_range(target);
    return value;
  });
}

// Before these, Spark 2's calendar and time zones are not today's.
constexpr int64_t first_gregorian_day = days_since_epoch({1582, 10, 15});
constexpr int64_t first_standard_time = days_since_epoch({1900, 1, 1}) * micros_per_day;

int64_t check_calendar(int64_t value, int64_t first, const Target& target) {
  if (!target.julian_dates || value >= first) return value;
  throw Fault("INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME",
              fmt::format("`{}` has an ancient date or time in Spark 2's calendar", target.path));
}

Step timestamp_decoder(int64_t micros_per_unit, const Target& target) {
  return appending<int64_t>(target, [micros_per_unit, target](Input& in) {
    int64_t micros = 0;
    if (__builtin_mul_overflow(in.read_long(), micros_per_unit, &micros)) {
      throw out_of_range(target);
    }
    return check_calendar(micros, first_standard_time, target);
  });
}

// `meant` has the logical type.
Step integer_decoder(const Type& written, const Type& meant, const Target& target) {
  const TypeId wanted = target.column.type().id();
  const bool is_int = written.kind == Kind::int32;
  const auto read_long = [](Input& in) { return in.read_long(); };
  // A number with no logical type may be anything of its width.
  const bool agrees = meant.logical.empty()
                          ? is_int == (target.column.type().storage() == Storage::i32)
                          : sql_type(meant).is(wanted);
  switch (wanted) {
    case TypeId::tinyint:
      return is_int ? narrow_decoder<int8_t>(target) : nullptr;
    case TypeId::smallint:
      return is_int ? narrow_decoder<int16_t>(target) : nullptr;
    case TypeId::integer:
      return is_int ? appending<int32_t>(target, [](Input& in) { return in.read_int(); }) : nullptr;
    case TypeId::bigint:
      return appending<int64_t>(target, read_long);
    case TypeId::float32:
      return appending<float>(target, read_long);
    case TypeId::float64:
      return appending<double>(target, read_long);
    case TypeId::date:
      if (!agrees) return nullptr;
      return appending<int32_t>(target, [target](Input& in) {
        return check_calendar(in.read_int(), first_gregorian_day, target);
      });
    case TypeId::timestamp:
    case TypeId::timestamp_ntz:
      return agrees ? timestamp_decoder(meant.logical.ends_with("-micros") ? 1 : 1000, target)
                    : nullptr;
    case TypeId::year_month_interval:
      return agrees ? narrow_decoder<int32_t>(target) : nullptr;
    case TypeId::day_time_interval:
      return agrees ? appending<int64_t>(target, read_long) : nullptr;
    default:
      return nullptr;
  }
}

std::string_view read_bytes(Input& in, const Type& type) {
  return type.kind == Kind::fixed ? in.take(type.size) : in.read_bytes();
}

// Big-endian two's complement, of any length.
Step decimal_decoder(const Type& written, const Type& meant, const Target& target) {
  const DataType wanted = target.column.type();
  if (!meant.is_decimal() || meant.scale < 0 || meant.scale > wanted.scale()) return nullptr;
  const int more_places = wanted.scale() - static_cast<int>(meant.scale);
  const auto read = [&written, target, factor = power_of_ten(more_places),
                     limit = power_of_ten(wanted.precision() - more_places)](Input& in) {
    const std::string_view bytes = read_bytes(in, written);
    Int128 value = !bytes.empty() && (bytes[0] & 0x80) ? -1 : 0;
    for (const char byte : bytes) {
      const Int128 longer = value << 8;
      if (longer >> 8 != value) throw out_of_range(target);
      value = longer | static_cast<uint8_t>(byte);
    }
    if (value >= limit || value <= -limit) throw out_of_range(target);
    return value * factor;
  };
  return wanted.storage() == Storage::i64 ? appending<int64_t>(target, read)
                                          : appending<Int128>(target, read);
}

Step symbol_decoder(const Type& written, const Type& expected, const Target& target) {
  const absl::flat_hash_set<std::string_view> known(expected.symbols.begin(),
                                                    expected.symbols.end());
  std::vector<std::optional<std::string_view>> symbols(written.symbols.begin(),
                                                       written.symbols.end());
  for (auto& symbol : symbols) {
    if (expected.kind == Kind::enumeration && !known.contains(*symbol)) {
      symbol = expected.default_symbol;
    }
  }
  return [&written, target, symbols = std::move(symbols)](Input& in) {
    const size_t index = in.read_index(symbols.size());
    if (const auto& symbol = symbols[index]) return target.column.append_string(*symbol);
    throw Fault("AVRO_INCOMPATIBLE_READ_TYPE",
                fmt::format("`{}` has the symbol {}, which is not in `avroSchema`", target.path,
                            written.symbols[index]));
  };
}

}  // namespace

Step scalar_decoder(const Type& written, const Type& expected, const Target& target) {
  const DataType wanted = target.column.type();
  // The file knows best what its unit or its scale is.
  const Type& meant = written.logical.empty() ? expected : written;
  const auto read_float = [](Input& in) { return in.read_raw<float>(); };
  switch (written.kind) {
    case Kind::boolean:
      if (!wanted.is(TypeId::boolean)) return nullptr;
      return appending<int8_t>(target, [](Input& in) { return in.read_boolean(); });
    case Kind::int32:
    case Kind::int64:
      return integer_decoder(written, meant, target);
    case Kind::float32:
      if (wanted.is(TypeId::float32)) return appending<float>(target, read_float);
      return wanted.is(TypeId::float64) ? appending<double>(target, read_float) : nullptr;
    case Kind::float64:
      if (!wanted.is(TypeId::float64)) return nullptr;
      return appending<double>(target, [](Input& in) { return in.read_raw<double>(); });
    case Kind::enumeration:
      return wanted.is(TypeId::string) ? symbol_decoder(written, expected, target) : nullptr;
    case Kind::bytes:
    case Kind::fixed:
    case Kind::string:
      if (wanted.is(TypeId::decimal)) return decimal_decoder(written, meant, target);
      if (!wanted.is(TypeId::binary) && (!wanted.is(TypeId::string) || meant.is_decimal())) {
        return nullptr;
      }
      return [&written, &column = target.column](Input& in) {
        column.append_string(read_bytes(in, written));
      };
    default:
      return nullptr;
  }
}

}  // namespace graft::avro

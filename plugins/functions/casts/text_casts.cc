// Casts to and from strings and binary.

#include <absl/time/time.h>

#include <concepts>
#include <optional>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/slot_text.h"
#include "graft/algebra/data/string_slot.h"
#include "graft/algebra/data/text.h"
#include "graft/plugins/functions/casts/cast.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

// How values of one type are read and written. Its methods stay out of compiled code.
class TextFormat {
 public:
  TextFormat(DataType type, const Settings& settings)
      : type_(type),
        zone_(settings.time_zone()),
        is_direct_(type.is_floating() ? type.user_name().empty() : can_write_stored(type)) {}

  [[gnu::noinline]] bool read(Int128& out, std::string_view text) const {
    const auto value = parse_stored(text, type_, zone_);
    out = value.value_or(0);
    return value.has_value();
  }
  [[gnu::noinline]] bool read(double& out, std::string_view text) const {
    std::optional<double> value;
    if (type_.is(TypeId::float32)) {
      value = parse_float(text);
    } else {
      value = parse_double(text);
    }
    out = value.value_or(0);
    return value.has_value();
  }
  [[gnu::noinline]] StringRef write(Int128 stored, Arena& arena) const {
    if (!is_direct_) return arena.copy(cast_text(Value::of_integer(type_, stored), zone_));
    TextRoom room;
    return copied_slot({room.data(), write_stored(room.data(), stored, type_, zone_)}, arena);
  }
  [[gnu::noinline]] StringRef write(double value, Arena& arena) const {
    if (!is_direct_) return arena.copy(cast_text(Value::of_real(type_, value), zone_));
    TextRoom room;
    const char* end = type_.is(TypeId::float32) ? write_real(room.data(), static_cast<float>(value))
                                                : write_real(room.data(), value);
    return copied_slot({room.data(), end}, arena);
  }

 private:
  DataType type_;
  absl::TimeZone zone_;
  bool is_direct_;
};

template <class T>
using Widest = std::conditional_t<std::floating_point<T>, double, Int128>;

template <class T>
struct FromText {
  explicit FromText(const Binding& binding) : format(binding.result, binding.settings) {}

  Status operator()(T& out, std::string_view text) const {
    Widest<T> value = 0;
    if (!format.read(value, text)) return Status::failed;
    out = static_cast<T>(value);
    return Status::ok;
  }
  static Error error(const Failure& failure) { return cast_error(failure); }

  TextFormat format;
};

template <class T>
struct ToText {
  explicit ToText(const Binding& binding) : format(argument_type(binding, 0), binding.settings) {}

  Status operator()(StringRef& out, Arena& arena, T value) const {
    out = format.write(Widest<T>{value}, arena);
    return Status::ok;
  }

  TextFormat format;
};

struct SameBytes {
  Status operator()(StringRef& out, const StringRef& bytes) const {
    out = bytes;
    return Status::ok;
  }
};

KernelPtr bind_text_cast(const Binding& binding) {
  const DataType from = argument_type(binding, 0);
  if (is_calendar_interval(binding.result) && from.is(TypeId::string)) {
    // As in Spark, malformed text gives NULL.
    return builder_kernel(
        binding, Nulls::give_null, [](ColumnBuilder& out, auto texts, size_t row) {
          const auto interval = parse_calendar_interval(value_at(texts[0], row).bytes());
          interval ? out.append_string(interval->bytes()) : out.append_null();
        });
  }
  if (from.is_nested() || (is_calendar_interval(from) && binding.result.is(TypeId::string))) {
    return builder_kernel(
        binding, Nulls::give_null,
        [zone = binding.settings.time_zone()](ColumnBuilder& out, auto values, size_t row) {
          out.append_string(cast_text(value_at(values[0], row), zone));
        });
  }
  if (from.storage() != Storage::string) {
    return with_number(from, [&]<class T>(T) { return kernel_of<ToText<T>>(binding); });
  }
  if (binding.result.storage() == Storage::string) return kernel_of<SameBytes>(binding);
  return with_number(binding.result, [&]<class T>(T) { return kernel_of<FromText<T>>(binding); });
}

}  // namespace graft::functions

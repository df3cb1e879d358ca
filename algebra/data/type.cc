#include "graft/algebra/data/type.h"

#include <absl/base/no_destructor.h>
#include <absl/container/node_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <tuple>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

// Values and columns are walked recursively, along their types.
constexpr int max_nesting = 1000;

constexpr Storage storage_of(TypeId id) {
  using enum TypeId;
  switch (id) {
    case null:
    case boolean:
    case tinyint:
      return Storage::i8;
    case smallint:
      return Storage::i16;
    case integer:
    case date:
    case year_month_interval:
      return Storage::i32;
    case float32:
      return Storage::f32;
    case float64:
      return Storage::f64;
    case string:
    case binary:
      return Storage::string;
    case array:
    case map:
      return Storage::list;
    case structure:
      return Storage::record;
    default:
      return Storage::i64;
  }
}

}  // namespace

// Scalar types are rows of constant tables. The others are made on demand, and never freed.
struct DataType::Interned : Info {
  bool orderable = true;
  int nesting = 0;
  DataType element{};
  DataType unnamed{};
  std::span<const Field> fields{};
  std::string_view user_name{};

  static const Interned& of(DataType type) { return static_cast<const Interned&>(*type.info_); }

  DataType handle() const {
    DataType type;
    type.info_ = this;
    return type;
  }

  // The one type with this id, name and parts. `complete` fills in a new one from the stored parts.
  template <class Complete>
  static DataType intern(TypeId id, std::string name, Schema parts, Complete complete) {
    using Key = std::tuple<TypeId, std::string, Schema>;
    static std::mutex mutex;
    static absl::NoDestructor<absl::node_hash_map<Key, Interned>> types;

    Interned fresh{{id, storage_of(id)}, id != TypeId::map};
    for (Field& part : parts) {
      if (!part.type) throw internal_error("A type cannot be made of an unresolved type.");
      part.nullable = true;
      fresh.orderable &= part.type.is_orderable();
      fresh.nesting = std::max(fresh.nesting, of(part.type).nesting + 1);
    }
    if (fresh.nesting > max_nesting) {
      throw Error("TYPE_TOO_DEEP", fmt::format("Types nest at most {} deep.", max_nesting));
    }

    const std::scoped_lock lock(mutex);
    auto [entry, is_new] = types->try_emplace(Key(id, std::move(name), std::move(parts)), fresh);
    if (is_new) {
      complete(entry->second, std::get<Schema>(entry->first));
      entry->second.user_name = std::get<std::string>(entry->first);
    }
    return entry->second.handle();
  }
};

size_t slot_size(Storage storage) {
  static constexpr std::array<uint8_t, 10> sizes = {1, 2, 4, 8, 16, 4, 8, 16, 8, 0};
  return sizes[static_cast<size_t>(storage)];
}

DataType::DataType(TypeId id) {
  static constexpr auto table = [] {
    std::array<Interned, static_cast<size_t>(TypeId::array)> types{};
    for (size_t i = 0; i < types.size(); ++i) {
      Interned& type = types[i];
      type.id = static_cast<TypeId>(i);
      type.storage = storage_of(type.id);
      if (type.id == TypeId::year_month_interval) type.last_unit = IntervalUnit::month;
      if (type.id == TypeId::day_time_interval) {
        type.first_unit = IntervalUnit::day;
        type.last_unit = IntervalUnit::second;
      }
    }
    return types;
  }();
  if (id >= TypeId::array) throw internal_error("A nested type needs its parts.");
  info_ = id == TypeId::decimal ? decimal(10, 0).info_ : &table[static_cast<size_t>(id)];
}

DataType DataType::decimal(int precision, int scale) {
  static constexpr auto table = [] {
    std::array<std::array<Interned, max_precision + 1>, max_precision + 1> types{};
    for (uint8_t p = 0; p <= max_precision; ++p) {
      const Storage storage = p <= max_narrow_precision ? Storage::i64 : Storage::i128;
      for (uint8_t s = 0; s <= p; ++s) types[p][s] = {{TypeId::decimal, storage, p, s}};
    }
    return types;
  }();
  if (precision > max_precision) {
    throw Error("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                fmt::format("A decimal has at most {} digits, not {}.", max_precision, precision));
  }
  if (scale < 0 || scale > precision) {
    throw Error(scale < 0 ? "NEGATIVE_SCALE_DISALLOWED" : "DECIMAL_SCALE_EXCEEDS_PRECISION",
                fmt::format("A decimal's scale lies between 0 and its precision {}, but is {}.",
                            precision, scale));
  }
  return table[precision][scale].handle();
}

DataType DataType::interval(IntervalUnit first, IntervalUnit last) {
  const bool in_months = first <= IntervalUnit::month;
  if (first > last || in_months != (last <= IntervalUnit::month)) {
    throw Error("INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION",
                "An interval's units descend, within YEAR TO MONTH or within DAY TO SECOND.");
  }
  const DataType widest = in_months ? TypeId::year_month_interval : TypeId::day_time_interval;
  if (first == widest.first_unit() && last == widest.last_unit()) return widest;

  static constexpr auto table = [] {
    constexpr size_t units = static_cast<size_t>(IntervalUnit::second) + 1;
    std::array<std::array<Interned, units>, units> types{};
    for (size_t i = 0; i < units; ++i) {
      const IntervalUnit from{static_cast<uint8_t>(i)};
      const TypeId id =
          from <= IntervalUnit::month ? TypeId::year_month_interval : TypeId::day_time_interval;
      for (size_t j = i; j < units; ++j) {
        types[i][j] = {{id, storage_of(id), 0, 0, from, static_cast<IntervalUnit>(j)}};
      }
    }
    return types;
  }();
  return table[static_cast<size_t>(first)][static_cast<size_t>(last)].handle();
}

DataType DataType::array(DataType element) {
  return Interned::intern(TypeId::array, {}, {{"", element}},
                          [&](Interned& type, const Schema&) { type.element = element; });
}

DataType DataType::map(DataType key, DataType value) {
  const DataType entry = structure({{"key", key}, {"value", value}});
  return Interned::intern(TypeId::map, {}, {{"", entry}},
                          [&](Interned& type, const Schema&) { type.element = entry; });
}

DataType DataType::structure(std::vector<Field> fields) {
  return Interned::intern(TypeId::structure, {}, std::move(fields),
                          [](Interned& type, const Schema& stored) { type.fields = stored; });
}

DataType DataType::named(std::string name, DataType storage) {
  if (name.empty() || !storage) throw internal_error("A user's type needs a name and a storage.");
  storage = storage.without_name();
  const bool unordered = name == CalendarInterval::type_name;
  return Interned::intern(storage.id(), std::move(name), {{"", storage}},
                          [&](Interned& type, const Schema&) {
                            type = Interned::of(storage);
                            type.unnamed = storage;
                            type.orderable &= !unordered;
                          });
}

DataType DataType::element() const { return Interned::of(*this).element; }
DataType DataType::key() const { return element().fields()[0].type; }
DataType DataType::value() const { return element().fields()[1].type; }
std::span<const Field> DataType::fields() const { return Interned::of(*this).fields; }
std::string_view DataType::user_name() const { return Interned::of(*this).user_name; }
bool DataType::is_orderable() const { return Interned::of(*this).orderable; }

DataType DataType::without_name() const {
  return info_ && !user_name().empty() ? Interned::of(*this).unnamed : *this;
}

}  // namespace graft

#include "graft/runtime/cache/zone.h"

#include <string>
#include <utility>

namespace graft::cache {
namespace {

constexpr size_t max_bound_bytes = 32;

// A short string that comes after `text`, if there is one.
std::optional<Value> short_upper_bound(const Value& text) {
  std::string prefix = text.bytes().substr(0, max_bound_bytes);
  prefix.erase(prefix.find_last_not_of('\xFF') + 1);
  if (prefix.empty()) return std::nullopt;
  prefix.back() = static_cast<char>(static_cast<unsigned char>(prefix.back()) + 1);
  return Value::of_bytes(text.type(), std::move(prefix));
}

// An absent minimum is below all values, and an absent maximum above them.
bool starts_before(const ColumnRange& a, const ColumnRange& b) {
  return b.min && (!a.min || compare(*a.min, *b.min) < 0);
}
bool ends_before(const ColumnRange& a, const ColumnRange& b) {
  return a.max && (!b.max || compare(*a.max, *b.max) < 0);
}

void unite(ColumnRange& all, const ColumnRange& range) {
  all.may_have_nulls |= range.may_have_nulls;
  if (!range.may_have_values) return;
  if (!all.may_have_values || starts_before(range, all)) all.min = range.min;
  if (!all.may_have_values || ends_before(all, range)) all.max = range.max;
  all.may_have_values = true;
}

void intersect(ColumnRange& all, const ColumnRange& range) {
  all.may_have_nulls &= range.may_have_nulls;
  all.may_have_values &= range.may_have_values;
  if (starts_before(all, range)) all.min = range.min;
  if (ends_before(range, all)) all.max = range.max;
  if (all.min && all.max && compare(*all.min, *all.max) > 0) all.may_have_values = false;
}

}  // namespace

ColumnRange range_between(Value min, Value max, bool has_nulls) {
  const auto is_long = [](const Value& value) {
    return value.type().storage() == Storage::string && value.bytes().size() > max_bound_bytes;
  };
  if (is_long(min)) min = Value::of_bytes(min.type(), min.bytes().substr(0, max_bound_bytes));
  return {std::move(min), is_long(max) ? short_upper_bound(max) : std::move(max), has_nulls};
}

Zone Zone::of(std::span<const ColumnRange> ranges) {
  Zone zone{.any = {.may_have_nulls = false, .may_have_values = false}, .every = {}};
  for (const ColumnRange& range : ranges) {
    unite(zone.any, range);
    intersect(zone.every, range);
  }
  return zone;
}

}  // namespace graft::cache

#include "graft/session/arrow/metadata.h"

#include <absl/strings/strip.h>

#include <algorithm>
#include <map>
#include <utility>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/interval_names.h"
#include "graft/algebra/user_types/behaviour.h"
#include "graft/session/arrow/bitmaps.h"

namespace graft::c_data {
namespace {

constexpr std::string_view extension_key = "ARROW:extension:name";
constexpr std::string_view extension_parameters_key = "ARROW:extension:metadata";
constexpr std::string_view extension_prefix = "graft.";
// Keeps a program that lacks the class from comparing its values by their storage.
constexpr std::string_view own_order = "ownOrder";
constexpr std::string_view interval_key = "graft.interval";

using Entries = std::map<std::string_view, std::string>;

std::string encode(const Entries& entries) {
  std::string bytes;
  const auto append_count = [&](size_t count) {
    const auto narrow = static_cast<int32_t>(count);
    bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  };
  append_count(entries.size());
  for (const auto& [key, value] : entries) {
    for (const std::string_view text : {key, std::string_view(value)}) {
      append_count(text.size());
      bytes += text;
    }
  }
  return bytes;
}

// Empty if there is no such key.
std::string_view look_up(const char* metadata, std::string_view wanted) {
  const auto next_count = [&] {
    return std::max(0, load<int32_t>(std::exchange(metadata, metadata + sizeof(int32_t)), 0));
  };
  const auto next_text = [&] {
    const size_t size = next_count();
    return std::string_view(std::exchange(metadata, metadata + size), size);
  };
  for (int32_t left = next_count(); left > 0; --left) {
    const std::string_view key = next_text();
    const std::string_view value = next_text();
    if (key == wanted) return value;
  }
  return {};
}

}  // namespace

std::string metadata_of(DataType type) {
  Entries entries;
  if (!type.user_name().empty() && !is_calendar_interval(type)) {
    entries[extension_key] = std::string(extension_prefix).append(type.user_name());
    entries[extension_parameters_key] = has_key(type) ? own_order : "";
  }
  if (const DataType storage = type.without_name(); type.is_interval() && storage != type.id()) {
    entries[interval_key] = to_string(storage);
  }
  return entries.empty() ? "" : encode(entries);
}

DataType with_metadata(DataType type, const char* metadata) {
  if (!metadata) return type;
  if (type.is_interval())
    type = interval_named(look_up(metadata, interval_key), type.id()).value_or(type);
  std::string_view name = look_up(metadata, extension_key);
  const bool is_users = absl::ConsumePrefix(&name, extension_prefix) && !name.empty() &&
                        name != CalendarInterval::type_name;
  if (!is_users) return type;
  type = DataType::named(std::string(name), type);
  if (look_up(metadata, extension_parameters_key) == own_order) expect_key(type);
  return type;
}

}  // namespace graft::c_data

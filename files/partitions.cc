#include "graft/files/partitions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "graft/algebra/data/text.h"
#include "graft/algebra/user_types/casts.h"
#include "graft/files/paths.h"

namespace graft::files {
namespace {

constexpr std::string_view null_text = "__HIVE_DEFAULT_PARTITION__";

// Hive's and Spark's choice of characters. `first_too` keeps a name from meaning something else.
std::string escape(std::string_view text, bool first_too) {
  std::string escaped;
  for (const char c : text) {
    if (absl::ascii_iscntrl(c) || absl::StrContains("\"#%'*/:=?\\{[]^", c) ||
        (first_too && escaped.empty())) {
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i];
    if (byte == '%' && i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) &&
        absl::ascii_isxdigit(text[i + 2])) {
      std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16);
      i += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

// Counted from the file upwards, so that it holds whichever folder is read.
std::string mark_for(const Partition& partition, size_t level) {
  return fmt::format("-empty{}-", partition.size() - level);
}

// The decimal type with room for them all, at the scale of the first. False if there is none.
DataType decimal_for(std::span<const std::string> texts) {
  const size_t point = texts[0].find('.');
  const auto scale =
      point == std::string::npos ? 0 : std::ssize(texts[0]) - 1 - std::ptrdiff_t(point);
  std::ptrdiff_t precision = 1;
  for (const std::string& text : texts) {
    precision = std::max(precision, std::ranges::count_if(text, absl::ascii_isdigit));
  }
  if (precision > DataType::max_precision || scale > precision) return {};
  return DataType::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

}  // namespace

std::optional<PartitionText> parse_partition_folder(std::string_view name) {
  const size_t equals = name.find('=');
  if (equals == 0 || equals == std::string_view::npos) return std::nullopt;
  const std::string_view value = name.substr(equals + 1);
  return PartitionText{unescape(name.substr(0, equals)),
                       value == null_text ? std::nullopt : std::optional(unescape(value))};
}

std::string partition_folders(const Partition& partition) {
  std::string path;
  for (const auto& [key, value] : partition) {
    const std::string text =
        value && !value->empty() ? escape(*value, *value == null_text) : std::string(null_text);
    path = child_of(path, absl::StrCat(escape(key, key.starts_with('.')), "=", text));
  }
  return path;
}

std::string empty_string_mark(const Partition& partition) {
  std::string mark;
  for (size_t level = 0; level < partition.size(); ++level) {
    if (partition[level].value == "") mark += mark_for(partition, level);
  }
  return mark;
}

Partition partition_of_file(Partition of_folder, std::string_view file_name) {
  for (size_t level = 0; level < of_folder.size(); ++level) {
    auto& value = of_folder[level].value;
    if (!value && absl::StrContains(file_name, mark_for(of_folder, level))) value.emplace();
  }
  return of_folder;
}

bool has_keys(const Partition& partition, std::span<const std::string> keys) {
  return std::ranges::equal(partition, keys, absl::EqualsIgnoreCase, &PartitionText::key);
}

std::vector<std::string> keys_of(const Partition& partition) {
  std::vector<std::string> keys;
  for (const PartitionText& folder : partition) keys.push_back(folder.key);
  return keys;
}

std::string describe_partitioning(std::span<const std::string> keys) {
  return keys.empty() ? "not partitioned"
                      : fmt::format("partitioned by ({})", fmt::join(keys, ", "));
}

std::optional<std::string> partition_text(const Value& value, absl::TimeZone zone) {
  if (value.is_null()) return std::nullopt;
  if (value.type().storage() == Storage::string) return value.bytes();
  std::string text = cast_text(as_stored(value), zone);
  // When clocks go back, two moments have one local time.
  if (value.type().is(TypeId::timestamp) && parse_timestamp(text, zone) != value.integer()) {
    return cast_text(as_stored(value), absl::UTCTimeZone()) + "Z";
  }
  return text;
}

std::optional<Value> partition_value(const std::optional<std::string>& text, DataType type,
                                     absl::TimeZone zone) {
  if (text && type.storage() == Storage::string) return Value::of_bytes(type, *text);
  if (!text || text->empty()) return Value::null(type);
  return type.is_nested() ? std::nullopt : parse_value(*text, type, zone);
}

bool is_spelt_as(const std::string& text, DataType type, absl::TimeZone zone) {
  const auto value = partition_value(text, type, zone);
  return value && partition_text(*value, zone) == text;
}

DataType infer_partition_type(std::span<const std::string> texts, absl::TimeZone zone) {
  if (texts.empty()) return TypeId::string;
  for (const DataType type :
       std::initializer_list<DataType>{TypeId::integer, TypeId::bigint, TypeId::float64,
                                       decimal_for(texts), TypeId::date, TypeId::timestamp}) {
    const auto fits = [&](const std::string& text) { return is_spelt_as(text, type, zone); };
    if (type && std::ranges::all_of(texts, fits)) return type;
  }
  return TypeId::string;
}

}  // namespace graft::files

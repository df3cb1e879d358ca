#include "graft/plugins/postgres/encoding.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <fmt/compile.h>

#include <algorithm>

#include "graft/algebra/data/calendar.h"
#include "graft/algebra/data/slots.h"
#include "graft/algebra/data/text.h"

namespace graft::postgres {
namespace {

// `clock` follows the date. PostgreSQL has no year 0.
void append_date(std::string& out, int64_t days, std::string_view clock = "") {
  const auto [year, month, day] = civil_date(days);
  out += fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}{}{}"), year > 0 ? year : 1 - year, month, day,
                     clock, year > 0 ? "" : " BC");
}

void append_timestamp(std::string& out, int64_t micros, std::optional<int> offset) {
  const auto hms = [](int64_t seconds) {
    return fmt::format(FMT_COMPILE("{:02}:{:02}:{:02}"), seconds / 3600, seconds / 60 % 60,
                       seconds % 60);
  };
  constexpr int64_t seconds_per_day = micros_per_day / micros_per_second;
  const int64_t seconds = floor_divide(micros, micros_per_second) + offset.value_or(0);
  std::string clock =
      fmt::format(FMT_COMPILE(" {}.{:06}"), hms(floor_modulo(seconds, seconds_per_day)),
                  floor_modulo(micros, micros_per_second));
  if (offset) clock += (*offset < 0 ? "-" : "+") + hms(std::abs(*offset));
  append_date(out, floor_divide(seconds, seconds_per_day), clock);
}

void append_array(std::string& out, const ColumnData& elements, ListRange range,
                  absl::TimeZone zone) {
  out += '{';
  for (size_t i = 0; i < range.size; ++i) {
    if (i > 0) out += ',';
    if (elements.is_null(range.offset + i)) {
      out += "NULL";
      continue;
    }
    std::string element;
    append_text(element, elements, range.offset + i, zone);
    absl::StrAppend(&out, "\"", absl::StrReplaceAll(element, {{"\\", "\\\\"}, {"\"", "\\\""}}),
                    "\"");
  }
  out += '}';
}

bool needs_escape(char c) { return c == '\\' || static_cast<unsigned char>(c) <= '\r'; }

}  // namespace

void append_text(std::string& out, const ColumnData& column, size_t row, absl::TimeZone zone) {
  const auto integer = [&] {
    return with_slot_type(column.type.storage(), [&]<class T>(T) -> Int128 {
      if constexpr (RealSlot<T> || std::same_as<T, StringRef>) {
        return 0;
      } else {
        return slot_at<T>(column, row);
      }
    });
  };
  const auto narrow = static_cast<int64_t>(column.type.is_nested() ? 0 : integer());
  switch (column.type.id()) {
    case TypeId::boolean:
      out += narrow != 0 ? "true" : "false";
      return;
    case TypeId::float32:
      out += format_real(slot_at<float>(column, row));
      return;
    case TypeId::float64:
      out += format_real(slot_at<double>(column, row));
      return;
    case TypeId::decimal:
      out += format_decimal(integer(), column.type.scale());
      return;
    case TypeId::string:
      out += slot_at<StringRef>(column, row).view();
      return;
    case TypeId::binary:
      out += "\\x" + absl::BytesToHexString(slot_at<StringRef>(column, row).view());
      return;
    case TypeId::date:
      return append_date(out, narrow);
    case TypeId::timestamp:
      return append_timestamp(out, narrow, zone.At(absl::FromUnixMicros(narrow)).offset);
    case TypeId::timestamp_ntz:
      return append_timestamp(out, narrow, std::nullopt);
    case TypeId::array:
      return append_array(out, *column.children[0], column.slots<ListRange>()[row], zone);
    default:
      absl::StrAppend(&out, narrow);
  }
}

std::string copy_text(const Batch& batch, absl::TimeZone zone) {
  std::string out;
  for (size_t row = 0; row < batch.size; ++row) {
    for (const Column& column : batch.columns) {
      const size_t start = out.size();
      if (column->is_null(row)) {
        out += "\\N\t";
        continue;
      }
      append_text(out, *column, row, zone);
      if (const auto text = std::string_view(out).substr(start);
          std::ranges::any_of(text, needs_escape)) {
        out.replace(start, text.size(),
                    absl::StrReplaceAll(
                        text, {{"\\", "\\\\"}, {"\t", "\\t"}, {"\n", "\\n"}, {"\r", "\\r"}}));
      }
      out += '\t';
    }
    out.back() = '\n';
  }
  return out;
}

}  // namespace graft::postgres

#include "graft/plugins/json/writer.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/slots.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/user_types/casts.h"

namespace graft::json {
namespace {

// How many of the first bytes need no escape.
size_t plain_prefix(std::string_view text) {
  constexpr uint64_t ones = 0x0101'0101'0101'0101;
  const auto has_byte_below = [](uint64_t bytes, uint64_t limit) {
    return (bytes - limit * ones) & ~bytes & (0x80 * ones);
  };
  size_t at = 0;
  for (uint64_t bytes = 0; at + sizeof bytes <= text.size(); at += sizeof bytes) {
    std::memcpy(&bytes, &text[at], sizeof bytes);
    if ((has_byte_below(bytes, ' ') | has_byte_below(bytes ^ ('"' * ones), 1) |
         has_byte_below(bytes ^ ('\\' * ones), 1)) != 0) {
      break;
    }
  }
  const auto is_plain = [](char c) {
    return static_cast<uint8_t>(c) >= ' ' && c != '"' && c != '\\';
  };
  while (at < text.size() && is_plain(text[at])) ++at;
  return at;
}

template <class T>
void write_real(T value, Writer& out) {
  if (std::isfinite(value)) return out.raw(format_real(value));
  out.string(format_real(value));
}

// Like Java, with an exponent below a millionth.
std::string decimal_text(Int128 unscaled, int scale) {
  std::string digits = fmt::format("{}", unscaled < 0 ? -unscaled : unscaled);
  const int exponent = static_cast<int>(digits.size()) - 1 - scale;
  if (exponent >= -6) return format_decimal(unscaled, scale);
  if (digits.size() > 1) digits.insert(1, ".");
  return fmt::format("{}{}E{}", unscaled < 0 ? "-" : "", digits, exponent);
}

// Spark names a member after the way in which it stores the key: a date is its number of days.
std::string key_text(const Value& key) {
  if (key.is_null()) return "null";
  if (key.type().is_datetime() || key.type().is_interval()) return std::to_string(key.integer());
  if (!key.type().is_nested()) return cast_text(as_stored(key), absl::UTCTimeZone());
  const auto add = [](std::string* out, const Value& part) { *out += key_text(part); };
  return "[" + absl::StrJoin(key.parts(), ",", add) + "]";
}

}  // namespace

void Writer::separate() {
  if (last_ == Last::value) text_ += ',';
  if (pretty_ && last_ != Last::key) text_ += ' ';
  last_ = Last::value;
}

void Writer::new_line() { text_.append(1, '\n').append(2 * size_t(open_objects_), ' '); }

void Writer::open(char bracket) {
  separate();
  text_ += bracket;
  open_objects_ += bracket == '{' ? 1 : 0;
  last_ = Last::bracket;
}

void Writer::close(char bracket) {
  open_objects_ -= bracket == '}' ? 1 : 0;
  if (pretty_ && bracket == '}' && last_ == Last::value) {
    new_line();
  } else if (pretty_) {
    text_ += ' ';
  }
  text_ += bracket;
  last_ = Last::value;
}

void Writer::key(std::string_view name) {
  if (last_ == Last::value) text_ += ',';
  if (pretty_) new_line();
  quote(name);
  if (pretty_) {
    text_ += " : ";
  } else {
    text_ += ':';
  }
  last_ = Last::key;
}

void Writer::string(std::string_view text) {
  separate();
  quote(text);
}

void Writer::raw(std::string_view json) {
  separate();
  text_ += json;
}

void Writer::quote(std::string_view text) {
  constexpr std::string_view special = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  text_ += '"';
  while (!text.empty()) {
    const size_t plain = plain_prefix(text);
    text_.append(text.data(), plain);
    if (plain == text.size()) break;
    const char c = text[plain];
    text.remove_prefix(plain + 1);
    if (const size_t found = special.find(c); found != std::string_view::npos) {
      text_.append(1, '\\').append(1, letters[found]);
    } else {
      text_ += fmt::format("\\u{:04X}", int{c});
    }
  }
  text_ += '"';
}

void Writer::copy(const Item& item) {
  if (item.kind == Kind::string) return string(item.text);
  if (item.kind == Kind::real) return write_real(parse_double(item.text).value_or(NAN), *this);
  if (item.kind != Kind::array && item.kind != Kind::object) return raw(item.text);
  const bool is_object = item.kind == Kind::object;
  open(is_object ? '{' : '[');
  for (const Item& part : item) {
    if (is_object) key(part.key);
    copy(part);
  }
  close(is_object ? '}' : ']');
}

void Writer::end_line(std::string_view line_end) {
  text_ += line_end;
  last_ = Last::key;
}

void Writer::clear() {
  text_.clear();
  last_ = Last::key;
}

ValueWriter::ValueWriter(const Options& options, absl::TimeZone zone, bool is_exact)
    : temporal_(options, zone, true),
      exact_times_(is_exact ? std::optional(ExactTimes(options, zone)) : std::nullopt),
      ignore_null_fields_(options.flag("ignorenullfields", true)) {}

void ValueWriter::write(const Column& column, size_t row, Writer& out) const {
  const DataType type = column->type;
  if (column->is_null(row)) return out.raw("null");
  if (!type.is_nested()) return write_scalar(column, row, out);
  out.open(type.is(TypeId::array) ? '[' : '{');
  const std::span<const Field> fields = type.fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (ignore_null_fields_ && column->children[i]->is_null(row)) continue;
    out.key(fields[i].name);
    write(column->children[i], row, out);
  }
  const ListRange range =
      type.is(TypeId::structure) ? ListRange{} : column->slots<ListRange>()[row];
  for (size_t i = range.offset; i < range.offset + range.size; ++i) {
    const Column& elements = column->children[0];
    if (type.is(TypeId::map)) out.key(key_text(value_at(elements->children[0], i)));
    write(type.is(TypeId::map) ? elements->children[1] : elements, i, out);
  }
  out.close(type.is(TypeId::array) ? ']' : '}');
}

void ValueWriter::write_scalar(const Column& column, size_t row, Writer& out) const {
  const DataType type = column->type;
  with_slot_type(type.storage(), [&]<class T>(T) {
    const T slot = slot_at<T>(*column, row);
    if constexpr (std::same_as<T, StringRef>) {
      if (type.is(TypeId::string)) return out.string(slot.view());
      out.string(is_calendar_interval(type) ? to_string(CalendarInterval::from_bytes(slot.view()))
                                            : absl::Base64Escape(slot.view()));
    } else if constexpr (RealSlot<T>) {
      write_real(slot, out);
    } else if (type.is(TypeId::boolean)) {
      out.raw(slot != 0 ? "true" : "false");
    } else if (type.is(TypeId::decimal)) {
      out.raw(decimal_text(slot, type.scale()));
    } else if (type.is_integral()) {
      const fmt::format_int digits(static_cast<int64_t>(slot));
      out.raw({digits.data(), digits.size()});
    } else {
      const auto value = static_cast<int64_t>(slot);
      out.string(exact_times_ ? exact_times_->format(value, type) : temporal_.format(value, type));
    }
  });
}

}  // namespace graft::json

#include "graft/algebra/data/datetime_pattern.h"
#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/text_format.h"

namespace graft {
namespace {

using Use = DatetimePattern::Use;

struct Pattern {
  bool is_given;
  DatetimePattern pattern;
};

absl::TimeZone zone_in(const Options& options, absl::TimeZone otherwise) {
  if (!options.has("timezone")) return otherwise;
  if (const auto zone = parse_time_zone(options.text("timezone", ""))) return *zone;
  throw options.invalid("timezone", "a time zone");
}

}  // namespace

struct TemporalText::Patterns {
  const Pattern& of(DataType type) const {
    if (type.is(TypeId::date)) return date;
    return type.is(TypeId::timestamp) ? timestamp : timestamp_ntz;
  }

  Pattern date;
  Pattern timestamp;
  Pattern timestamp_ntz;
};

TemporalText::TemporalText(const Options& options, absl::TimeZone session_zone, bool writes)
    : zone_(zone_in(options, session_zone)) {
  const auto pattern = [&](const char* key, const char* iso) {
    return Pattern{options.has(key), {options.text(key, iso), writes ? Use::format : Use::parse}};
  };
  patterns_ =
      std::make_shared<Patterns>(pattern("dateformat", "yyyy-MM-dd"),
                                 pattern("timestampformat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"),
                                 pattern("timestampntzformat", "yyyy-MM-dd'T'HH:mm:ss.SSS"));
}

bool TemporalText::has_pattern(DataType type) const {
  return type.is_datetime() && patterns_->of(type).is_given;
}

std::optional<int64_t> TemporalText::parse(std::string_view text, DataType type) const {
  if (!has_pattern(type)) {
    const auto value = parse_value(text, type, zone_);
    // A TIMESTAMP_NTZ may not name a zone. A text that does is the same instant in any other.
    if (type.is(TypeId::timestamp_ntz) && parse_timestamp(text, absl::UTCTimeZone()) ==
                                              parse_timestamp(text, absl::FixedTimeZone(1))) {
      return std::nullopt;
    }
    return value ? std::optional(value->integer()) : std::nullopt;
  }
  const DatetimePattern& pattern = patterns_->of(type).pattern;
  if (type.is(TypeId::date)) return pattern.parse_date(text);
  return type.is(TypeId::timestamp) ? pattern.parse_timestamp(text, zone_)
                                    : pattern.parse_timestamp_ntz(text);
}

std::string TemporalText::format(int64_t value, DataType type) const {
  if (!type.is_datetime()) return cast_text(Value::of_integer(type.without_name(), value), zone_);
  const DatetimePattern& pattern = patterns_->of(type).pattern;
  std::string text;
  if (type.is(TypeId::date)) {
    pattern.format_date(static_cast<int32_t>(value), text);
  } else {
    pattern.format_timestamp(value, type.is(TypeId::timestamp) ? zone_ : absl::UTCTimeZone(), text);
  }
  return text;
}

}  // namespace graft

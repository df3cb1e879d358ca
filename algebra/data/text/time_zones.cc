// The names of time zones that Java knows.

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "graft/algebra/data/text.h"
#include "graft/algebra/data/text/cursor.h"

namespace graft {
namespace {

constexpr auto short_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
});

// After the sign: `h`, `hhmm`, `hhmmss`, `h:m` or `h:m:s`, up to 18 hours.
std::optional<absl::TimeZone> parse_offset(std::string_view text, bool negative) {
  std::vector<std::string_view> parts = absl::StrSplit(text, ':');
  if (parts.size() == 1 && text.size() % 2 == 0) parts = absl::StrSplit(text, absl::ByLength(2));
  if (parts.size() > 3) return std::nullopt;
  int seconds = 0;
  for (int unit = 3600; const std::string_view part : parts) {
    detail::Cursor cursor(part);
    const auto count = cursor.number(part.empty() ? 1 : part.size(), 2);
    if (!count || *count >= 60) return std::nullopt;
    seconds += static_cast<int>(*count) * unit;
    unit /= 60;
  }
  if (seconds > 18 * 3600) return std::nullopt;
  return absl::FixedTimeZone(negative ? -seconds : seconds);
}

// Abseil would take any path for a name, and open it.
bool looks_like_region(std::string_view name) {
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("/_+-", c);
  };
  return !name.empty() && absl::ascii_isupper(name[0]) && std::ranges::all_of(name, is_allowed);
}

}  // namespace

std::optional<absl::TimeZone> parse_time_zone(std::string_view text) {
  text = detail::trim(text);
  if (text == "Z") return absl::UTCTimeZone();
  for (const auto& [name, meaning] : short_names) {
    if (text == name) text = meaning;
  }

  std::string_view offset = text;
  for (const std::string_view prefix : {"UTC", "GMT", "UT"}) {
    if (!absl::ConsumePrefix(&offset, prefix)) continue;
    if (offset.empty()) return absl::UTCTimeZone();
    break;
  }
  if (offset.starts_with('+') || offset.starts_with('-')) {
    return parse_offset(offset.substr(1), offset[0] == '-');
  }

  absl::TimeZone zone;
  if (!looks_like_region(text) || !absl::LoadTimeZone(text, &zone)) return std::nullopt;
  return zone;
}

}  // namespace graft

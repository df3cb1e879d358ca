#pragma once

// The English names of months, days and zones. The first three letters of a month or a day are its
// short name.

#include <array>
#include <string_view>

namespace graft {

inline constexpr std::array<std::string_view, 12> month_names = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> day_names = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

struct ZoneName {
  std::string_view abbreviation;
  std::string_view full;
  int minutes;              // ahead of UTC, which tells zones of one abbreviation apart
  std::string_view region;  // that the name is read as
};

inline constexpr auto zone_names = std::to_array<ZoneName>({
    {"UTC", "Coordinated Universal Time", 0, "UTC"},
    {"GMT", "Greenwich Mean Time", 0, "UTC"},
    {"BST", "British Summer Time", 60, "Europe/London"},
    {"WET", "Western European Standard Time", 0, "Europe/Lisbon"},
    {"WEST", "Western European Summer Time", 60, "Europe/Lisbon"},
    {"CET", "Central European Standard Time", 60, "Europe/Paris"},
    {"CEST", "Central European Summer Time", 120, "Europe/Paris"},
    {"EET", "Eastern European Standard Time", 120, "Europe/Bucharest"},
    {"EEST", "Eastern European Summer Time", 180, "Europe/Bucharest"},
    {"MSK", "Moscow Standard Time", 180, "Europe/Moscow"},
    {"IST", "India Standard Time", 330, "Asia/Kolkata"},
    {"HKT", "Hong Kong Standard Time", 480, "Asia/Hong_Kong"},
    {"JST", "Japan Standard Time", 540, "Asia/Tokyo"},
    {"KST", "Korean Standard Time", 540, "Asia/Seoul"},
    {"AEST", "Australian Eastern Standard Time", 600, "Australia/Sydney"},
    {"AEDT", "Australian Eastern Daylight Time", 660, "Australia/Sydney"},
    {"NZST", "New Zealand Standard Time", 720, "Pacific/Auckland"},
    {"NZDT", "New Zealand Daylight Time", 780, "Pacific/Auckland"},
    {"AKST", "Alaska Standard Time", -540, "America/Juneau"},
    {"AKDT", "Alaska Daylight Time", -480, "America/Juneau"},
    {"PST", "Pacific Standard Time", -480, "America/Los_Angeles"},
    {"PDT", "Pacific Daylight Time", -420, "America/Los_Angeles"},
    {"MST", "Mountain Standard Time", -420, "America/Denver"},
    {"MDT", "Mountain Daylight Time", -360, "America/Denver"},
    {"CST", "Central Standard Time", -360, "America/Chicago"},
    {"CDT", "Central Daylight Time", -300, "America/Chicago"},
    {"EST", "Eastern Standard Time", -300, "America/New_York"},
    {"EDT", "Eastern Daylight Time", -240, "America/New_York"},
    {"CST", "China Standard Time", 480, "Asia/Shanghai"},
});

}  // namespace graft

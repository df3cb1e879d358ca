#include "graft/algebra/interfaces/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "graft/algebra/data/text.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

constexpr std::string_view time_zone_key = "spark.sql.session.timeZone";
constexpr std::string_view excluded_rules_key = "spark.sql.optimizer.excludedRules";
constexpr std::string_view codegen_key = "graft.codegen";
constexpr std::string_view validate_key = "graft.validate";
constexpr std::string_view prefer_key = "graft.planner.prefer";
constexpr std::string_view overwrite_mode_key = "spark.sql.sources.partitionOverwriteMode";
// Each names a plugin's part of the planner, which looks it up.
constexpr auto planner_keys = std::to_array<std::string_view>(
    {"graft.planner.estimator", "graft.planner.costModel", "graft.planner.joinEnumerator"});

// Settings that change Spark's answers, each with the one value that Graft implements.
constexpr auto fixed_settings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"spark.sql.ansi.doubleQuotedIdentifiers", "false"},
    {"spark.sql.ansi.enabled", "true"},
    {"spark.sql.ansi.enforceReservedKeywords", "false"},
    {"spark.sql.ansi.relationPrecedence", "false"},
    {"spark.sql.binaryOutputStyle", "UTF8"},
    {"spark.sql.caseSensitive", "false"},
    {"spark.sql.decimalOperations.allowPrecisionLoss", "true"},
    {"spark.sql.function.concatBinaryAsString", "false"},
    {"spark.sql.function.eltOutputAsString", "false"},
    {"spark.sql.groupByAliases", "true"},
    {"spark.sql.groupByOrdinal", "true"},
    {"spark.sql.legacy.ctePrecedencePolicy", "CORRECTED"},
    {"spark.sql.legacy.timeParserPolicy", "CORRECTED"},
    {"spark.sql.mapKeyDedupPolicy", "EXCEPTION"},
    {"spark.sql.orderByOrdinal", "true"},
    {"spark.sql.parser.escapedStringLiterals", "false"},
    {"spark.sql.parser.quotedRegexColumnNames", "false"},
    {"spark.sql.storeAssignmentPolicy", "ANSI"},
    {"spark.sql.timestampType", "TIMESTAMP_LTZ"},
});

std::optional<std::string_view> fixed_value(std::string_view key) {
  for (const auto& [name, value] : fixed_settings) {
    if (name == key) return value;
  }
  if (key.starts_with("spark.sql.legacy.")) return "false";
  return std::nullopt;
}

// Abseil names the machine's zone by the file that it read, which is usually a link to the region.
std::string machine_zone_name() {
  const std::string name = absl::LocalTimeZone().name();
  std::error_code no_link;
  const std::string target = std::filesystem::read_symlink(name, no_link);
  constexpr std::string_view folder = "zoneinfo/";
  const size_t start = target.find(folder);
  return start == std::string::npos ? name : target.substr(start + folder.size());
}

Error bad_value(std::string_view kind, std::string_view key, std::string_view value,
                std::string_view expected) {
  return {fmt::format("INVALID_CONF_VALUE.{}", kind),
          fmt::format("The setting {} takes {}, not '{}'.", key, expected, value)};
}

CodegenMode parse_codegen(std::string_view value) {
  if (absl::EqualsIgnoreCase(value, "auto")) return CodegenMode::automatic;
  if (absl::EqualsIgnoreCase(value, "always")) return CodegenMode::always;
  if (absl::EqualsIgnoreCase(value, "never")) return CodegenMode::never;
  throw bad_value("OUT_OF_RANGE_OF_OPTIONS", codegen_key, value, "auto, always or never");
}

}  // namespace

Settings::Settings() : time_zone_(absl::LocalTimeZone()) {}

void Settings::set(std::string_view key, std::string_view value) {
  value = absl::StripAsciiWhitespace(value);
  if (key == time_zone_key) {
    const auto zone = parse_time_zone(value);
    if (!zone) {
      throw bad_value("TIME_ZONE", key, value,
                      "a region like Europe/Paris or an offset like +01:00");
    }
    time_zone_ = *zone;
  } else if (key == excluded_rules_key) {
    excluded_rules_ = absl::StrSplit(value, absl::ByAnyChar(", \t\n"), absl::SkipEmpty());
  } else if (key == codegen_key) {
    codegen_ = parse_codegen(value);
  } else if (key == validate_key) {
    const auto flag = parse_boolean(value);
    if (!flag) throw bad_value("TYPE_MISMATCH", key, value, "true or false");
    validate_ = *flag;
  } else if (key == overwrite_mode_key) {
    if (!absl::EqualsIgnoreCase(value, "static") && !absl::EqualsIgnoreCase(value, "dynamic")) {
      throw bad_value("OUT_OF_RANGE_OF_OPTIONS", key, value, "static or dynamic");
    }
  } else if (key.starts_with("graft.") && key != prefer_key &&
             std::ranges::count(planner_keys, key) == 0) {
    throw Error("SQL_CONF_NOT_FOUND",
                fmt::format("There is no setting {}; Graft's are {}, {}, {} and {}.", key,
                            codegen_key, fmt::join(planner_keys, ", "), prefer_key, validate_key));
  } else if (const auto only = fixed_value(key); only && !absl::EqualsIgnoreCase(*only, value)) {
    throw Error("UNSUPPORTED_FEATURE.SETTING",
                fmt::format("Graft implements only {}={}, not '{}'.", key, *only, value));
  }
  values_.insert_or_assign(std::string(key), std::string(value));
}

void Settings::reset(std::string_view key) {
  Settings fresh;
  for (const auto& [name, value] : values_) {
    if (name != key) fresh.set(name, value);
  }
  *this = std::move(fresh);
}

std::optional<std::string> Settings::get(std::string_view key) const {
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  if (key == time_zone_key) return machine_zone_name();
  if (key == codegen_key) return "auto";
  if (key == validate_key) return "false";
  if (key == prefer_key) return "";
  if (std::ranges::count(planner_keys, key) > 0) return "default";
  if (key == overwrite_mode_key) return "STATIC";
  if (key == "spark.sql.sources.default") return "parquet";
  return std::optional<std::string>(fixed_value(key));
}

}  // namespace graft

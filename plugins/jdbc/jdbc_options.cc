#include "graft/plugins/jdbc/jdbc_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "graft/algebra/interfaces/settings.h"
#include "graft/rules/registry.h"

namespace graft::jdbc {
namespace {

// `driver` names a Java class, and `batchsize` tunes JDBC's inserts: neither changes an answer.
const std::vector<std::string_view> source_options = absl::StrSplit(
    "url dbtable query user password driver partitionColumn lowerBound upperBound numPartitions "
    "fetchsize batchsize queryTimeout connectTimeout sessionInitStatement customSchema "
    "preferTimestampNTZ pushDownPredicate pushDownAggregate pushDownLimit pushDownOffset "
    "pushDownJoin pushDownTableSample truncate createTableColumnTypes createTableOptions "
    "isolationLevel",
    ' ');

bool is_name_character(char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '$' || !absl::ascii_isascii(c);
}

// Takes an identifier, with or without quotes, from the start of `text`.
std::optional<std::string> take_name(std::string_view& text, const Dialect& dialect) {
  if (text.empty()) return std::nullopt;
  if (is_name_character(text[0])) {
    const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_name_character));
    text.remove_prefix(name.size());
    return dialect.fold(name);
  }
  if (!absl::StrContains("\"`[", text[0])) return std::nullopt;
  const char close = text[0] == '[' ? ']' : text[0];
  for (std::string name;; name += close) {
    const size_t end = text.find(close, 1);
    if (end == std::string_view::npos) return std::nullopt;
    name += text.substr(1, end - 1);
    text.remove_prefix(end + 1);
    if (!text.starts_with(close)) return name;
  }
}

// Text that is no dotted name in SQL is the name itself.
std::string quoted_table(std::string_view text, const Dialect& dialect) {
  std::vector<std::string> parts;
  std::string_view rest = text;
  while (const auto part = take_name(rest, dialect)) {
    parts.push_back(quoted_name(*part, dialect));
    if (rest.empty()) return absl::StrJoin(parts, ".");
    if (!absl::ConsumePrefix(&rest, ".")) break;
  }
  return quoted_name(text, dialect);
}

}  // namespace

Database::Database(const Options& options, Context& context)
    : first_statement_(options.text("sessionInitStatement")) {
  const auto& registry = context.get<const Registry>();
  const std::vector<std::string> url =
      absl::StrSplit(options.required("url", "jdbc"), absl::MaxSplits(':', 2));
  if (url.size() == 3 && absl::EqualsIgnoreCase(url[0], "jdbc")) {
    driver_ = registry.find<Driver>(url[1]);
  }
  if (!driver_) {
    throw invalid_options(fmt::format("The option `url` must start with one of jdbc:{}:",
                                      absl::StrJoin(registry.names<Driver>(), ":, jdbc:")));
  }
  endpoint_.address = url[2];

  std::vector<std::string_view> known = driver_->properties();
  for (const std::string_view key : known) {
    if (const auto value = options.text(key)) endpoint_.properties.set(key, *value);
  }
  for (const std::string_view key : {"user", "password"}) {
    if (const auto value = options.text(key)) endpoint_.properties.set(key, *value);
  }
  known.insert(known.begin(), source_options.begin(), source_options.end());
  options.allow_only(known, "jdbc");
  for (const auto& [key, value] : options) {
    if (!absl::StrContains(value, '\0')) continue;
    throw invalid_options(fmt::format("The option `{}` holds a NUL character.", key));
  }

  if (const auto seconds = count_option(options, "connectTimeout")) {
    endpoint_.connect_timeout = absl::Seconds(*seconds);
  }
  if (const auto seconds = count_option(options, "queryTimeout")) {
    endpoint_.query_timeout = absl::Seconds(*seconds);
  }
  if (const auto rows = count_option(options, "fetchsize")) {
    endpoint_.fetch_size = std::min<size_t>(*rows, batch_capacity);
  }
}

std::unique_ptr<Connection> Database::connect(Context& context, bool writes) const {
  Endpoint endpoint = endpoint_;
  endpoint.zone = context.get<const Settings>().time_zone();
  endpoint.writes = writes;
  auto connection = driver_->connect(endpoint, workers_in(context));
  if (first_statement_) connection->execute(*first_statement_);
  return connection;
}

bool Database::operator==(const Database& other) const {
  return driver_ == other.driver_ && endpoint_.address == other.endpoint_.address &&
         endpoint_.properties == other.endpoint_.properties &&
         endpoint_.query_timeout == other.endpoint_.query_timeout &&
         first_statement_ == other.first_statement_;
}

Pushdown::Pushdown(const Options& options)
    : filters(options.flag("pushDownPredicate").value_or(true)),
      aggregates(options.flag("pushDownAggregate").value_or(true)),
      limits(options.flag("pushDownLimit").value_or(true)),
      offsets(options.flag("pushDownOffset").value_or(true)),
      joins(options.flag("pushDownJoin").value_or(true)) {}

std::string quoted_name(std::string_view name, const Dialect& dialect) {
  if (absl::StrContains(name, '\0')) throw invalid_options("A name holds a NUL character.");
  const std::string quote(1, dialect.quote);
  return quote + absl::StrReplaceAll(name, {{quote, quote + quote}}) + quote;
}

std::string table_in(const Options& options, const Dialect& dialect) {
  if (options.contains("query") == options.contains("dbtable")) {
    throw invalid_options("The jdbc source needs one of the options `dbtable` and `query`.");
  }
  if (options.contains("query")) {
    const std::string& query = options.required("query", "jdbc");
    // The line break ends a comment.
    return fmt::format("({}\n) q", query.substr(0, query.find_last_not_of("; \t\r\n") + 1));
  }
  const std::string_view table = absl::StripAsciiWhitespace(options.required("dbtable", "jdbc"));
  if (!is_subquery(table)) return quoted_table(table, dialect);
  return fmt::format("{}{}", table, table.ends_with(')') ? " q" : "");
}

uint32_t find_column(const Schema& schema, std::string_view name, std::string_view user) {
  auto found = std::ranges::find(schema, name, &Field::name);
  if (found == schema.end()) {
    found = std::ranges::find_if(
        schema, [&](const Field& field) { return absl::EqualsIgnoreCase(field.name, name); });
  }
  if (found != schema.end()) return static_cast<uint32_t>(found - schema.begin());
  const auto show = [](std::string* out, const Field& field) { *out += field.name; };
  throw Error("COLUMN_NOT_DEFINED_IN_TABLE",
              fmt::format("The table has no column `{}`, which {} names. It has: {}.", name, user,
                          absl::StrJoin(schema, ", ", show)));
}

Error invalid_options(const std::string& message) { return {"INVALID_OPTIONS", message}; }

std::optional<int64_t> count_option(const Options& options, std::string_view key) {
  const int64_t count = options.integer(key).value_or(0);
  if (count < 0) throw invalid_options(fmt::format("The option `{}` cannot be negative.", key));
  return count == 0 ? std::nullopt : std::optional(count);
}

}  // namespace graft::jdbc

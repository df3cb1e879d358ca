#pragma once

// What formats that write values as text, as JSON and CSV do, have in common: their options, and
// the arguments of their from_, to_ and schema_of_ functions.

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "graft/algebra/interfaces/prepared_function.h"
#include "graft/algebra/interfaces/source.h"

namespace graft {

// Dates, timestamps and intervals as text, after `dateFormat`, `timestampFormat`,
// `timestampNTZFormat` and `timeZone`. Values are the integers that their types store.
class TemporalText {
 public:
  // Some patterns can only be written, and are refused unless it `writes`.
  TemporalText(const Options& options, absl::TimeZone session_zone, bool writes = false);

  bool has_pattern(DataType type) const;
  // Without a pattern, as CAST does.
  std::optional<int64_t> parse(std::string_view text, DataType type) const;
  // Without a pattern, in ISO 8601 to the millisecond.
  std::string format(int64_t value, DataType type) const;

 private:
  struct Patterns;
  std::shared_ptr<const Patterns> patterns_;
  absl::TimeZone zone_;
};

// What becomes of a record that does not fit its type, after `mode` and
// `columnNameOfCorruptRecord`.
class BadRecords {
 public:
  BadRecords(const Options& options, DataType type);

  // The field that takes such a record's text, and is otherwise NULL.
  std::optional<size_t> text_field() const { return text_field_; }
  // Throws under FAILFAST.
  void report(std::string_view record) const;

 private:
  bool fail_fast_ = false;
  std::optional<size_t> text_field_;
};

// What a source does with a malformed record, after the option `mode`. By default it fails.
enum class ReadMode : uint8_t { fail_fast, permissive, drop_malformed };
ReadMode read_mode(const Options& options);

// A type, or columns as in `a INT, b STRING`.
DataType parse_schema(std::string_view ddl, Context& context);

// These prepare calls, and leave the options as a last argument, a Literal that is always there.
//   (value[, options])
Exprs prepare_with_options(const Arguments& arguments, Context& context);
//   (constant text[, options])
Exprs prepare_with_sample(const Arguments& arguments, Context& context);
//   (text, schema[, options]). The schema becomes a NULL of the type that `parse` reads from it.
Prepare prepare_with_schema(DataType (*parse)(std::string_view, Context&));

// For the calls that they give.
Options options_of(const Binding& binding);
Signature reading_signature(const Arguments& arguments);
Signature writing_signature(const Arguments& arguments);

}  // namespace graft

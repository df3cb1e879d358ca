// The functions that read one record from a string. They take Spark's spellings of values, where a
// file's are guessed (spelling.h).

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <cmath>

#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/csv/csv_options.h"
#include "graft/plugins/csv/functions.h"

namespace graft::csv {
namespace {

using enum TypeId;
using Columns = std::span<const Column>;

class CellReader {
 public:
  CellReader(const Options& options, absl::TimeZone zone)
      : temporal_(options, zone),
        dialect_(parse_dialect(options, false)),
        null_(OptionReader{options}.text("nullvalue")),
        empty_(OptionReader{options}.text("emptyvalue")),
        non_numbers_{{{OptionReader{options}.text("nanvalue", "NaN"), NAN},
                      {OptionReader{options}.text("positiveinf", "Inf"), INFINITY},
                      {OptionReader{options}.text("negativeinf", "-Inf"), -INFINITY}}},
        prefers_date_(OptionReader{options}.flag("preferdate", true)) {}

  const Dialect& dialect() const { return dialect_; }

  // Nothing if the cell does not fit.
  std::optional<Value> read(std::string_view cell, DataType type) const {
    if (cell.empty() && cell.data() != nullptr) cell = empty_;
    if (cell.data() == nullptr || cell == null_ || type.is(null)) return Value::null(type);
    if (type.is_datetime() || type.is_interval()) {
      const auto stored = temporal_.parse(cell, type);
      return stored ? std::optional(Value::of_integer(type, *stored)) : std::nullopt;
    }
    for (const auto& [text, number] : non_numbers_) {
      if (type.is_floating() && cell == text) return Value::of_real(type, number);
    }
    if (type.is(boolean) && !absl::EqualsIgnoreCase(cell, "true") &&
        !absl::EqualsIgnoreCase(cell, "false")) {
      return std::nullopt;
    }
    const bool is_exact = type.is_integral() || type.is(decimal);
    if (is_exact && absl::StripAsciiWhitespace(cell) != cell) return std::nullopt;
    if (type.is(decimal)) return parse_value(absl::StrReplaceAll(cell, {{",", ""}}), type, {});
    return parse_value(cell, type, {});
  }

  DataType infer(std::string_view cell) const {
    if (cell.empty() || cell == null_) return string;
    const auto fits = [&](DataType type) { return read(cell, type).has_value(); };
    if (fits(integer)) return integer;
    if (fits(bigint)) return bigint;
    const std::string_view digits = cell.substr(cell[0] == '-' || cell[0] == '+' ? 1 : 0);
    if (!digits.empty() && digits.size() <= DataType::max_precision &&
        std::ranges::all_of(digits, absl::ascii_isdigit)) {
      return DataType::decimal(static_cast<int>(digits.size()), 0);
    }
    if (fits(float64)) return float64;
    // CAST would also take a timestamp for a date.
    const bool may_be_date = temporal_.has_pattern(date) || cell.find_first_of(" T") == cell.npos;
    if (prefers_date_ && may_be_date && fits(date)) return date;
    if (fits(timestamp)) return timestamp;
    return fits(boolean) ? boolean : string;
  }

 private:
  TemporalText temporal_;
  Dialect dialect_;
  std::string null_;
  std::string empty_;
  std::array<std::pair<std::string, double>, 3> non_numbers_;
  bool prefers_date_;
};

Signature resolve_from_csv(const Arguments& arguments) {
  Signature signature = reading_signature(arguments);
  if (!signature.result.is(structure)) {
    throw Error("INVALID_SCHEMA.NON_STRUCT_TYPE",
                fmt::format("A CSV record is a struct, not {}.", to_sql(signature.result)));
  }
  for (const Field& field : signature.result.fields()) {
    if (!field.type.is_nested()) continue;
    throw Error("UNSUPPORTED_DATATYPE", fmt::format("CSV cannot hold the field `{}` of type {}.",
                                                    field.name, to_sql(field.type)));
  }
  return signature;
}

// A cell that is missing or does not fit is NULL.
void append_record(std::string_view text, const Cells& cells, const CellReader& reader,
                   const BadRecords& bad_records, ColumnBuilder& out) {
  const auto fields = out.type().fields();
  const auto text_field = bad_records.text_field();
  bool fits = cells.size() == fields.size() - (text_field ? 1 : 0);
  for (size_t i = 0, next = 0; i < fields.size(); ++i) {
    if (i == text_field) continue;
    const auto value =
        next < cells.size() ? reader.read(cells[next++], fields[i].type) : std::nullopt;
    fits &= value.has_value();
    out.child(i).append(value.value_or(Value()));
  }
  if (!fits) bad_records.report(text);
  if (text_field) out.child(*text_field).append(fits ? Value() : Value(std::string(text)));
  out.close_row();
}

KernelPtr bind_from_csv(const Binding& binding) {
  const Options options = options_of(binding);
  return column_kernel([reader = CellReader(options, binding.settings.time_zone()),
                        bad_records = BadRecords(options, binding.result),
                        type = binding.result](Columns texts, size_t rows) {
    RecordReader splitter(reader.dialect());
    Cells cells;
    ColumnBuilder out(type);
    for (size_t row = 0; row < rows; ++row) {
      if (texts[0]->is_null(row)) {
        out.append_null();
        continue;
      }
      const std::string_view text = texts[0]->slots<StringRef>()[row].view();
      splitter.split(text, cells);
      append_record(text, cells, reader, bad_records, out);
    }
    return out.finish();
  });
}

KernelPtr bind_schema_of_csv(const Binding& binding) {
  const CellReader reader(options_of(binding), binding.settings.time_zone());
  return builder_kernel(
      binding, Nulls::give_null, [reader](ColumnBuilder& out, Columns texts, size_t row) {
        RecordReader splitter(reader.dialect());
        Cells cells;
        splitter.split(texts[0]->slots<StringRef>()[row].view(), cells);
        Schema fields;
        for (const std::string_view cell : cells) {
          fields.push_back({fmt::format("_c{}", fields.size()), reader.infer(cell)});
        }
        out.append_string(to_sql(DataType::structure(std::move(fields))));
      });
}

}  // namespace

void define_reading(Module& module) {
  define_prepared_function(module, {"from_csv"}, prepare_with_schema(parse_schema),
                           resolve_from_csv, bind_from_csv);
  define_prepared_function(module, {"schema_of_csv"}, prepare_with_sample, writing_signature,
                           bind_schema_of_csv);
}

}  // namespace graft::csv

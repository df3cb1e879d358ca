// The functions that read one record from a string. They take Spark's spellings of values, where a
// file's are guessed (values/inference.h).

#include <absl/strings/ascii.h>

#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/csv/functions/functions.h"
#include "graft/plugins/csv/records/splitter.h"
#include "graft/plugins/csv/values/cell_reader.h"

namespace graft::csv {
namespace {

using enum TypeId;
using Columns = std::span<const Column>;

// Takes all of a text as one record, and refuses nothing.
class RecordSplitter {
 public:
  explicit RecordSplitter(const Options& options) : splitter_(dialect_in(options)) {}

  // The cells last as long as the text and the arena.
  void split(std::string_view text, RawCells& cells, Arena& arena) const {
    splitter_.split(text, 0, /*is_last=*/true, cells);
    for (std::string_view& cell : cells) cell = splitter_.text_of(cell, arena);
  }

 private:
  static Dialect dialect_in(const Options& options) {
    Dialect dialect = parse_dialect(options);
    dialect.line_end = no_character;
    dialect.comment = no_character;
    dialect.doubles_quotes = false;
    return dialect;
  }

  Splitter splitter_;
};

DataType infer(std::string_view cell, const CellReader& reader) {
  if (cell.empty() || cell == reader.null_text()) return string;
  const auto fits = [&](DataType type) { return reader.read(cell, type).has_value(); };
  if (fits(integer)) return integer;
  if (fits(bigint)) return bigint;
  const std::string_view digits = cell.substr(cell[0] == '-' || cell[0] == '+' ? 1 : 0);
  if (!digits.empty() && digits.size() <= DataType::max_precision &&
      std::ranges::all_of(digits, absl::ascii_isdigit)) {
    return DataType::decimal(static_cast<int>(digits.size()), 0);
  }
  if (fits(float64)) return float64;
  // CAST would also take a timestamp for a date.
  const bool may_be_date = reader.has_pattern(date) || cell.find_first_of(" T") == cell.npos;
  if (reader.prefers_date() && may_be_date && fits(date)) return date;
  if (fits(timestamp)) return timestamp;
  return fits(boolean) ? boolean : string;
}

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
void append_record(std::string_view text, const RawCells& cells, const CellReader& reader,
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
                        splitter = RecordSplitter(options),
                        bad_records = BadRecords(options, binding.result),
                        type = binding.result](Columns texts, size_t rows) {
    Arena arena;
    RawCells cells;
    ColumnBuilder out(type);
    for (size_t row = 0; row < rows; ++row) {
      if (texts[0]->is_null(row)) {
        out.append_null();
        continue;
      }
      const std::string_view text = texts[0]->slots<StringRef>()[row].view();
      splitter.split(text, cells, arena);
      append_record(text, cells, reader, bad_records, out);
    }
    return out.finish();
  });
}

KernelPtr bind_schema_of_csv(const Binding& binding) {
  const CellReader reader(options_of(binding), binding.settings.time_zone());
  const RecordSplitter splitter(options_of(binding));
  return builder_kernel(
      binding, Nulls::give_null, [reader, splitter](ColumnBuilder& out, Columns texts, size_t row) {
        Arena arena;
        RawCells cells;
        splitter.split(texts[0]->slots<StringRef>()[row].view(), cells, arena);
        Schema fields;
        for (const std::string_view cell : cells) {
          fields.push_back({fmt::format("_c{}", fields.size()), infer(cell, reader)});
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

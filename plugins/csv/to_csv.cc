// to_csv: a struct as one record.

#include <absl/strings/ascii.h>

#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/csv/csv_options.h"
#include "graft/plugins/csv/functions.h"

namespace graft::csv {
namespace {

class RecordWriter {
 public:
  RecordWriter(const Options& options, absl::TimeZone zone)
      : temporal_(options, zone, true),
        dialect_(parse_dialect(options, true)),
        null_(OptionReader{options}.text("nullvalue")),
        empty_(OptionReader{options}.text("emptyvalue", "\"\"")),
        quote_all_(OptionReader{options}.flag("quoteall")),
        escape_quotes_(OptionReader{options}.flag("escapequotes", true)) {}

  void operator()(ColumnBuilder& out, std::span<const Column> arguments, size_t row) const {
    std::string record;
    for (const Column& field : arguments[0]->children) {
      if (&field != arguments[0]->children.data()) record += dialect_.separator;
      if (field->is_null(row)) {
        append_cell(null_, record);
        continue;
      }
      const std::string text = text_of(value_at(field, row));
      std::string_view cell = text;
      if (dialect_.trim_leading) cell = absl::StripLeadingAsciiWhitespace(cell);
      if (dialect_.trim_trailing) cell = absl::StripTrailingAsciiWhitespace(cell);
      if (cell.empty()) {
        record += empty_;
      } else {
        append_cell(cell, record);
      }
    }
    out.append_string(record);
  }

 private:
  std::string text_of(const Value& value) const {
    const DataType type = value.type();
    if (value.is_null()) return null_;
    if (type.is_datetime()) return temporal_.format(value.integer(), type);
    if (!type.is_nested()) return cast_text(value, {});
    std::string text;
    const auto add = [&](const char* mark, const Value& part) {
      text += mark;
      if (*mark != 0 && (!part.is_null() || !null_.empty())) text += ' ';
      text += text_of(part);
    };
    for (const Value& part : value.parts()) {
      add(&part == value.parts().data() ? "" : ",", type.is(TypeId::map) ? part.parts()[0] : part);
      if (type.is(TypeId::map)) add(" ->", part.parts()[1]);
    }
    return type.is(TypeId::array) ? "[" + text + "]" : "{" + text + "}";
  }

  void append_cell(std::string_view cell, std::string& record) const {
    const auto needs_quotes = [&](char c) {
      return c == dialect_.separator || c == '\n' || c == '\r' ||
             (c == dialect_.quote && escape_quotes_);
    };
    if (!quote_all_ && std::ranges::none_of(cell, needs_quotes)) {
      record += cell;
      return;
    }
    record += dialect_.quote;
    for (const char c : cell) {
      if (c == dialect_.quote || c == dialect_.escape) record += dialect_.escape;
      record += c;
    }
    record += dialect_.quote;
  }

  TemporalText temporal_;
  Dialect dialect_;
  std::string null_;
  std::string empty_;
  bool quote_all_;
  bool escape_quotes_;
};

Signature resolve_to_csv(const Arguments& arguments) {
  Signature signature = writing_signature(arguments);
  if (arguments.type(0).is(TypeId::structure)) return signature;
  throw Error("DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE",
              fmt::format("`to_csv` takes a struct, not {}.", to_sql(arguments.type(0))));
}

}  // namespace

void define_writing(Module& module) {
  define_prepared_function(
      module, {"to_csv"}, prepare_with_options, resolve_to_csv, [](const Binding& binding) {
        return builder_kernel(binding, Nulls::give_null,
                              RecordWriter(options_of(binding), binding.settings.time_zone()));
      });
}

}  // namespace graft::csv

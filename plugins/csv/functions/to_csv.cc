// to_csv: a struct as one record.

#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/text_format.h"
#include "graft/algebra/user_types/casts.h"
#include "graft/plugins/csv/functions/functions.h"
#include "graft/plugins/csv/writing/cell_writer.h"

namespace graft::csv {
namespace {

class RecordWriter {
 public:
  RecordWriter(const Options& options, absl::TimeZone zone)
      : temporal_(options, zone, true),
        cells_(options, CellWriter::Use::function),
        null_(options.text("nullvalue", "")) {}

  void operator()(ColumnBuilder& out, std::span<const Column> arguments, size_t row) const {
    std::string record;
    for (const Column& field : arguments[0]->children) {
      if (&field != arguments[0]->children.data()) record += cells_.dialect().separator;
      if (field->is_null(row)) {
        cells_.append_null(record);
      } else {
        cells_.append(text_of(value_at(field, row)), record);
      }
    }
    out.append_string(record);
  }

 private:
  std::string text_of(const Value& value) const {
    const DataType type = value.type();
    if (value.is_null()) return null_;
    if (type.is_datetime()) return temporal_.format(value.integer(), type);
    if (!type.is_nested()) return cast_text(as_stored(value), {});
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

  TemporalText temporal_;
  CellWriter cells_;
  std::string null_;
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

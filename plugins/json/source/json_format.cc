#include "graft/plugins/json/source/json_format.h"

#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/interfaces/settings.h"
#include "graft/files/text_encoding.h"
#include "graft/plugins/json/source/json_reader.h"
#include "graft/plugins/json/writer.h"

namespace graft::json {
namespace {

// The text of such a key would not read back.
bool has_nested_key(DataType type) {
  if (type.is(TypeId::map)) return type.key().is_nested() || has_nested_key(type.value());
  if (type.is(TypeId::array)) return has_nested_key(type.element());
  return std::ranges::any_of(type.fields(), has_nested_key, &Field::type);
}

// An object for each row.
class JsonEncoder : public FileEncoder {
 public:
  JsonEncoder(std::unique_ptr<OutputFile> file, DataType record, ValueWriter values, bool pretty,
              std::string line_end)
      : file_(std::move(file)),
        record_(record),
        values_(std::move(values)),
        text_(pretty),
        line_end_(std::move(line_end)) {}

  void write(const Batch& batch) override {
    auto fields = new_column(record_, batch.size);
    fields->children = batch.columns;
    const Column records = std::move(fields);
    for (size_t row = 0; row < batch.size; ++row) {
      values_.write(records, row, text_);
      text_.end_line(line_end_);
      if (text_.text().size() >= buffer_size) flush();
    }
  }

  void finish() override {
    flush();
    file_->close();
  }

 private:
  static constexpr size_t buffer_size = 128 << 10;

  void flush() {
    file_->write(text_.text());
    text_.clear();
  }

  std::unique_ptr<OutputFile> file_;
  DataType record_;
  ValueWriter values_;
  Writer text_;
  std::string line_end_;
};

class JsonFormat : public FileFormat {
 public:
  JsonFormat()
      : FileFormat("json", {"allowBackslashEscapingAnyCharacter",
                            "allowComments",
                            "allowNonNumericNumbers",
                            "allowNumericLeadingZeros",
                            "allowSingleQuotes",
                            "allowUnquotedControlChars",
                            "allowUnquotedFieldNames",
                            "charset",
                            "columnNameOfCorruptRecord",
                            "compression",
                            "dateFormat",
                            "dropFieldIfAllNull",
                            "encoding",
                            "ignoreNullFields",
                            "inferTimestamp",
                            "lineSep",
                            "mode",
                            "multiLine",
                            "prefersDecimal",
                            "pretty",
                            "primitivesAsString",
                            "samplingRatio",
                            "timestampFormat",
                            "timestampNTZFormat",
                            "timeZone"}) {}

  std::unique_ptr<FileReader> reader(const ReadRequest& request, Context& context) const override {
    return json_reader(request, context);
  }

  FileEncoding encoding(const Options& options, const Schema& schema,
                        Context& context) const override {
    for (const Field& field : schema) {
      if (!has_nested_key(field.type)) continue;
      throw Error(
          "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
          fmt::format("JSON cannot hold the column `{}` of type {}: a key must be a scalar.",
                      field.name, to_sql(field.type)));
    }
    const Compression compression = compression_named(options.text("compression").value_or("none"));
    const std::string charset = checked_encoding(
        options.text("encoding").value_or(options.text("charset").value_or("UTF-8")));
    const ValueWriter values(options, context.get<const Settings>().time_zone(),
                             /*is_exact=*/true);
    return {
        ".json" + std::string(extension_of(compression)),
        [=, record = DataType::structure(schema), pretty = options.flag("pretty").value_or(false),
         line_end = options.text("lineSep").value_or("\n")](std::unique_ptr<OutputFile> file) {
          file = encoded(compressed(std::move(file), compression), charset);
          return std::make_unique<JsonEncoder>(std::move(file), record, values, pretty, line_end);
        }};
  }
};

}  // namespace

std::shared_ptr<DataSource> json_format() { return std::make_shared<JsonFormat>(); }

}  // namespace graft::json

#include "graft/plugins/csv/writing/csv_encoder.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/algebra/user_types/casts.h"
#include "graft/files/exact_times.h"
#include "graft/files/streams.h"
#include "graft/files/text_encoding.h"
#include "graft/plugins/csv/file_options.h"
#include "graft/plugins/csv/writing/cell_writer.h"

namespace graft::csv {
namespace {

// Writes whole records. The encoders of one write share it.
class RecordWriter {
 public:
  RecordWriter(const Options& options, absl::TimeZone zone)
      : cells_(options, CellWriter::Use::file),
        times_(options, zone),
        line_end_(options.text("lineSep").value_or("\n")),
        nan_(options.text("nanValue").value_or("NaN")),
        positive_infinity_(options.text("positiveInf").value_or("Infinity")),
        negative_infinity_(options.text("negativeInf").value_or("-Infinity")),
        has_commas_(decimal_separator_in(options) == ',') {}

  void append_header(const Schema& schema, std::string& out) const {
    for (const Field& field : schema) {
      if (&field != schema.data()) out += cells_.dialect().separator;
      cells_.append(field.name, out);
    }
    out += line_end_;
  }

  // The columns are plain.
  void append(std::span<const Column> columns, size_t row, std::string& out) const {
    const size_t start = out.size();
    for (const Column& column : columns) {
      if (&column != columns.data()) out += cells_.dialect().separator;
      column->is_null(row) ? cells_.append_null(out) : append_value(column, row, out);
    }
    if (out.size() == start) append_lone_null(columns[0]->type, out);
    out += line_end_;
  }

 private:
  // Readers skip an empty line. For a string `""` is taken, so a space follows it, which they skip.
  void append_lone_null(DataType type, std::string& out) const {
    const char quote = cells_.dialect().quote;
    if (quote == no_character) {
      throw Error(
          "INVALID_OPTIONS",
          "Without quotes, a row of one empty cell would be lost. Set the option `nullValue`.");
    }
    out.append(2, quote);
    if (type.is(TypeId::string)) out += ' ';
  }

  void append_value(const Column& column, size_t row, std::string& out) const {
    const auto append_integer = [&](int64_t value) {
      const fmt::format_int text(value);
      cells_.append({text.data(), text.size()}, out);
    };
    const DataType type = column->type;
    if (type.is(TypeId::string)) return cells_.append(column->slots<StringRef>()[row].view(), out);
    if (type.is(TypeId::integer)) return append_integer(column->slots<int32_t>()[row]);
    if (type.is(TypeId::bigint)) return append_integer(column->slots<int64_t>()[row]);
    cells_.append(text_of(value_at(column, row)), out);
  }

  std::string text_of(const Value& value) const {
    const DataType type = value.type();
    if (type.is_datetime()) return times_.format(value.integer(), type);
    if (type.is_floating() && std::isnan(value.real())) return nan_;
    if (type.is_floating() && std::isinf(value.real())) {
      return value.real() > 0 ? positive_infinity_ : negative_infinity_;
    }
    std::string text = cast_text(as_stored(value), {});
    if (has_commas_ && type.is_numeric()) std::ranges::replace(text, '.', ',');
    return text;
  }

  CellWriter cells_;
  ExactTimes times_;
  std::string line_end_;
  std::string nan_;
  std::string positive_infinity_;
  std::string negative_infinity_;
  bool has_commas_;
};

class CsvEncoder final : public FileEncoder {
 public:
  CsvEncoder(std::unique_ptr<OutputFile> file, std::shared_ptr<const RecordWriter> records,
             std::string header)
      : file_(std::move(file)), records_(std::move(records)), text_(std::move(header)) {}

  void write(const Batch& batch) override {
    constexpr size_t enough_text = size_t{64} << 10;
    std::vector<Column> columns;
    for (const Column& column : batch.columns) columns.push_back(flatten(column));
    for (size_t row = 0; row < batch.size; ++row) {
      records_->append(columns, row, text_);
      if (text_.size() >= enough_text) flush();
    }
  }
  void finish() override {
    flush();
    file_->close();
  }

 private:
  void flush() {
    file_->write(text_);
    text_.clear();
  }

  std::unique_ptr<OutputFile> file_;
  std::shared_ptr<const RecordWriter> records_;
  std::string text_;
};

}  // namespace

FileEncoding make_encoding(const Options& options, const Schema& schema, std::string_view extension,
                           Context& context) {
  check_column_types(schema, /*writes=*/true);
  const std::string ending = options.text("extension", std::string(extension));
  if (ending.empty() || !std::ranges::all_of(ending, absl::ascii_isalpha)) {
    throw options.invalid("extension", "letters");
  }
  const Compression compression =
      compression_named(options.text("compression", options.text("codec", "none")));
  const auto records =
      std::make_shared<const RecordWriter>(options, context.get<const Settings>().time_zone());
  std::string header;
  if (options.flag("header", false)) records->append_header(schema, header);
  return {fmt::format(".{}{}", ending, extension_of(compression)),
          [=, encoding = encoding_in(options)](std::unique_ptr<OutputFile> file) {
            return std::make_unique<CsvEncoder>(
                encoded(compressed(std::move(file), compression), encoding), records, header);
          }};
}

}  // namespace graft::csv

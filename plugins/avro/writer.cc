#include "graft/plugins/avro/writer.h"

#include <utility>

#include "graft/algebra/interfaces/settings.h"
#include "graft/plugins/avro/container.h"
#include "graft/plugins/avro/encoder.h"
#include "graft/plugins/avro/fault.h"
#include "graft/plugins/avro/sql_types.h"

namespace graft::avro {
namespace {

constexpr std::string_view failure = "Cannot write Avro";

std::string schema_text(const Options& options, const Schema& columns) {
  if (auto text = options.text("avroSchema")) return *std::move(text);
  return schema_for(columns, options.text("recordName").value_or("topLevelRecord"),
                    options.text("recordNamespace").value_or(""));
}

std::string compression(const Options& options, const Settings& settings) {
  return options.text("compression")
      .value_or(settings.get("spark.sql.avro.compression.codec").value_or("snappy"));
}

// What the files of one write have in common.
struct Layout {
  Layout(const Options& options, const Schema& columns, const Settings& settings)
      : codec(codec_for_option(compression(options, settings))),
        schema(schema_text(options, columns)),
        type(parse_schema(schema)),
        encode(row_encoder(DataType::structure(columns), *type)) {}

  const Codec& codec;
  std::string schema;
  TypeRef type;
  Encode encode;
};

class AvroEncoder final : public FileEncoder {
 public:
  AvroEncoder(std::shared_ptr<const Layout> layout, std::unique_ptr<OutputFile> file)
      : layout_(std::move(layout)), container_(std::move(file), layout_->schema, layout_->codec) {}

  void write(const Batch& batch) override {
    const ColumnData rows{.type = {}, .size = batch.size, .children = batch.columns};
    explaining(failure, [&] {
      for (size_t row = 0; row < batch.size; ++row) {
        layout_->encode(rows, row, container_.row());
        container_.end_row();
      }
    });
  }
  void finish() override { container_.close(); }

 private:
  std::shared_ptr<const Layout> layout_;
  ContainerWriter container_;
};

}  // namespace

FileEncoding make_encoding(const Options& options, const Schema& schema, Context& context) {
  const auto layout = explaining(failure, [&] {
    return std::make_shared<const Layout>(options, schema, context.get<const Settings>());
  });
  return {".avro", [layout](std::unique_ptr<OutputFile> file) {
            return std::make_unique<AvroEncoder>(layout, std::move(file));
          }};
}

}  // namespace graft::avro

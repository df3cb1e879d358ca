// The `parquet` source.

#include "graft/plugins/parquet/read/reader.h"
#include "graft/plugins/parquet/write/encoder.h"

namespace graft::parquet_source {
namespace {

class ParquetFormat final : public FileFormat {
 public:
  ParquetFormat() : FileFormat("parquet", {"compression", "mergeSchema"}) {}

  std::unique_ptr<FileReader> reader(const ReadRequest& request, Context& context) const override {
    return parquet_reader(request, context);
  }
  FileEncoding encoding(const Options& options, const Schema& schema,
                        Context& /*context*/) const override {
    return parquet_encoding(options, schema);
  }
};

}  // namespace
}  // namespace graft::parquet_source

GRAFT_PLUGIN(module) {
  module.provide("parquet", std::make_shared<graft::parquet_source::ParquetFormat>());
}

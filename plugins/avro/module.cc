// The `avro` source.

#include "graft/plugins/avro/reader.h"
#include "graft/plugins/avro/writer.h"

namespace graft::avro {
namespace {

class AvroFormat final : public FileFormat {
 public:
  AvroFormat()
      : FileFormat("avro",
                   {"avroSchema", "compression", "mergeSchema", "recordName", "recordNamespace"}) {}

  std::unique_ptr<FileReader> reader(const ReadRequest& request, Context& context) const override {
    return make_reader(request, context);
  }
  FileEncoding encoding(const Options& options, const Schema& schema,
                        Context& context) const override {
    return make_encoding(options, schema, context);
  }
};

}  // namespace
}  // namespace graft::avro

GRAFT_PLUGIN(module) { module.provide("avro", std::make_shared<graft::avro::AvroFormat>()); }

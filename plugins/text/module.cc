// The `text` source: files as rows of one string.

#include <fmt/format.h>

#include "graft/plugins/text/lines.h"

namespace graft::text {
namespace {

void check(const Options& options, const Schema& schema) {
  if (options.text("lineSep") == "") {
    throw Error("INVALID_OPTIONS", "The option `lineSep` must not be empty.");
  }
  if (schema.size() > 1) {
    throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                fmt::format("A text file holds one column, not {}.", schema.size()));
  }
  if (!schema.empty() && !schema[0].type.is(TypeId::string)) {
    throw Error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                fmt::format("A text file holds strings, not the column `{}` of type {}.",
                            schema[0].name, to_sql(schema[0].type)));
  }
}

class TextFormat final : public FileFormat {
 public:
  TextFormat() : FileFormat("text", {"wholetext", "lineSep", "encoding", "compression"}) {}

  std::unique_ptr<FileReader> reader(const ReadRequest& request,
                                     Context& /*context*/) const override {
    check(request.options, request.schema);
    return make_reader(request);
  }
  FileEncoding encoding(const Options& options, const Schema& schema,
                        Context& /*context*/) const override {
    check(options, schema);
    return make_encoding(options);
  }
};

}  // namespace
}  // namespace graft::text

GRAFT_PLUGIN(module) { module.provide("text", std::make_shared<graft::text::TextFormat>()); }

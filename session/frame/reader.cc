#include "graft/session/frame/reader.h"

#include "graft/algebra/interfaces/text_format.h"
#include "graft/session/frame/frame.h"
#include "graft/session/source_for_path.h"
#include "graft/session/statements/statements.h"
#include "graft/session/tables/sources.h"

namespace graft {

DataFrameReader& DataFrameReader::schema(Schema schema) {
  statements::require_distinct_names(schema);
  schema_ = std::move(schema);
  return *this;
}

DataFrameReader& DataFrameReader::schema(std::string_view columns) {
  const DataType record = parse_schema(columns, Job(session_, nullptr).context());
  if (record.is(TypeId::structure)) return schema({record.fields().begin(), record.fields().end()});
  throw Error("INVALID_SCHEMA.NON_STRUCT_TYPE",
              "A schema lists columns, as in `id INT, x STRING`.");
}

DataFrame DataFrameReader::load(const std::string& path) const {
  return frames::Frame::start(session_, [&](const Job& job) {
    Options options = options_;
    if (!path.empty()) options.set("path", path);
    const Registry& registry = session_->registry;
    const auto source = format_.empty()
                            ? source_for_path(options.required("path", "chosen"), registry)
                            : statements::require_source(format_, registry);
    const bool detects = format_.empty() && options.size() == 1 && schema_.empty();
    auto relation = detects ? source->open_path(options.at("path"), job.context())
                            : source->open(options, schema_, job.context());
    RelationRef table{options.text("path").value_or(format_), std::move(relation)};
    if (!format_.empty() && !path.empty() && options.size() == 1 && schema_.empty()) {
      table.address = std::make_shared<RelationAddress>(
          RelationAddress{.source = format_, .arguments = {path}});
    }
    return scan_of(std::move(table), job.context());
  });
}

}  // namespace graft

#include "graft/files/file_format.h"

#include <fmt/format.h>

#include <array>

#include "graft/algebra/interfaces/settings.h"
#include "graft/files/read/file_relation.h"
#include "graft/files/write/file_writer.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

constexpr auto common_options =
    std::to_array<std::string_view>({"path", "basePath", "pathGlobFilter", "recursiveFileLookup",
                                     "maxRecordsPerFile", "partitionOverwriteMode"});

absl::TimeZone time_zone_in(const Context& context) {
  const auto* settings = context.find<const Settings>();
  return settings ? settings->time_zone() : absl::UTCTimeZone();
}

}  // namespace

FileFormat::FileFormat(std::string name, std::vector<std::string_view> options)
    : name_(std::move(name)), options_(std::move(options)) {
  options_.insert(options_.begin(), common_options.begin(), common_options.end());
}

FileEncoding FileFormat::encoding(const Options& /*options*/, const Schema& /*schema*/,
                                  Context& /*context*/) const {
  throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION",
              fmt::format("The {} source only reads.", name_));
}

std::shared_ptr<const Relation> FileFormat::open(const Options& options, const Schema& schema,
                                                 Context& context) const {
  return open_files({.options = options, .schema = schema}, context);
}

std::shared_ptr<const Relation> FileFormat::open_path(const std::string& path,
                                                      Context& context) const {
  return open_files({.options = {{"path", path}}, .detect = true}, context);
}

std::shared_ptr<const Relation> FileFormat::open_files(ReadRequest request,
                                                       Context& context) const {
  request.options.allow_only(options_, name_);
  files::FileListing listing(request.options, name_, context);
  // The relation may outlive the session that holds this format.
  auto make_reader = [this, alive = weak_from_this().lock(), options = request.options,
                      detect = request.detect](DataFiles files, Schema schema, Context& job) {
    return reader({std::move(files), options, std::move(schema), detect}, job);
  };
  return files::open_file_relation({std::move(listing), std::move(request.schema),
                                    time_zone_in(context), std::move(make_reader)},
                                   context);
}

std::unique_ptr<Writer> FileFormat::write(const WriteRequest& request, Context& context) const {
  request.options.allow_only(options_, name_);
  files::WriteLayout layout(request, name_, time_zone_in(context));
  FileEncoding file_encoding = encoding(request.options, layout.data_schema, context);
  return files::start_write(std::move(layout), std::move(file_encoding), context);
}

}  // namespace graft

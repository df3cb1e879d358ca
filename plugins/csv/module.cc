// The `csv` and `tsv` sources, and the module that holds them and the CSV functions.

#include <absl/strings/match.h>

#include <utility>

#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/csv/functions/functions.h"
#include "graft/plugins/csv/reading/csv_reader.h"
#include "graft/plugins/csv/writing/csv_encoder.h"

namespace graft::csv {
namespace {

std::vector<std::string_view> option_names() {
  return {// Of the file and its records.
          "header", "sep", "delimiter", "quote", "escape", "comment", "lineSep", "multiLine",
          "ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace", "encoding", "charset",
          // Of values.
          "nullValue", "emptyValue", "nanValue", "positiveInf", "negativeInf", "decimalSeparator",
          "dateFormat", "timestampFormat", "timestampNTZFormat", "timeZone", "locale",
          // For reading.
          "detect", "inferSchema", "preferDate", "enforceSchema", "mode",
          "columnNameOfCorruptRecord",
          // For writing.
          "quoteAll", "escapeQuotes", "compression", "codec", "extension",
          // These only tune Spark's parser.
          "samplingRatio", "maxColumns", "maxCharsPerColumn", "inputBufferSize", "columnPruning"};
}

class CsvFormat final : public FileFormat {
 public:
  CsvFormat(std::string_view name, std::string_view separator)
      : FileFormat(std::string(name), option_names()), extension_(name), separator_(separator) {}

  std::unique_ptr<FileReader> reader(const ReadRequest& request, Context& context) const override {
    ReadRequest completed = request;
    completed.options =
        complete(request.options, request.options.flag("detect").value_or(request.detect));
    return make_reader(completed, context);
  }
  FileEncoding encoding(const Options& options, const Schema& schema,
                        Context& context) const override {
    // New files would lack the header and the separator that were found in the old ones.
    if (options.flag("detect", false)) {
      throw options.invalid("detect", "false for a write: give `header` and `sep` in its place");
    }
    return make_encoding(complete(options, false), schema, extension_, context);
  }

 private:
  Options complete(Options options, bool detects) const {
    if (!absl::EqualsIgnoreCase(options.text("locale", "en-US"), "en-US")) {
      throw options.invalid("locale", "en-US (for decimal commas, there is `decimalSeparator`)");
    }
    if (!detects && !options.has("delimiter")) options.emplace("sep", separator_);
    return options;
  }

  std::string_view extension_;
  std::string_view separator_;
};

}  // namespace
}  // namespace graft::csv

GRAFT_PLUGIN(module) {
  module.provide("csv", std::make_shared<graft::csv::CsvFormat>("csv", ","));
  module.provide("tsv", std::make_shared<graft::csv::CsvFormat>("tsv", "\t"));
  graft::csv::define_reading(module);
  graft::csv::define_writing(module);
}

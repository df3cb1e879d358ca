// Writes each string as a line.

#include <utility>

#include "graft/algebra/data/slots.h"
#include "graft/files/text_encoding.h"
#include "graft/plugins/text/lines.h"

namespace graft::text {
namespace {

class LineEncoder final : public FileEncoder {
 public:
  LineEncoder(std::unique_ptr<OutputFile> file, std::string line_end)
      : file_(std::move(file)), line_end_(std::move(line_end)) {}

  void write(const Batch& batch) override {
    constexpr size_t enough_text = size_t{64} << 10;
    const ColumnData& column = *batch.columns[0];
    std::string text;
    for (size_t row = 0; row < batch.size; ++row) {
      if (!column.is_null(row)) text += slot_at<StringRef>(column, row).view();
      text += line_end_;
      if (text.size() < enough_text && row + 1 < batch.size) continue;
      file_->write(text);
      text.clear();
    }
  }
  void finish() override { file_->close(); }

 private:
  std::unique_ptr<OutputFile> file_;
  std::string line_end_;
};

}  // namespace

FileEncoding make_encoding(const Options& options) {
  const Compression compression = compression_named(options.text("compression").value_or("none"));
  return {".txt" + std::string(extension_of(compression)),
          [compression, line_end = options.text("lineSep").value_or("\n"),
           encoding = checked_encoding(options.text("encoding").value_or(""))](
              std::unique_ptr<OutputFile> file) {
            return std::make_unique<LineEncoder>(
                encoded(compressed(std::move(file), compression), encoding), line_end);
          }};
}

}  // namespace graft::text

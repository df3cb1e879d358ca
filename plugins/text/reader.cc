// A file's lines, or all of its text, as rows of one string.

#include <algorithm>
#include <utility>

#include "graft/algebra/interfaces/workers.h"
#include "graft/files/text_encoding.h"
#include "graft/files/text_file.h"
#include "graft/plugins/text/lines.h"

namespace graft::text {
namespace {

constexpr size_t npos = std::string_view::npos;

struct ReadOptions {
  std::string line_end;  // empty for any of LF, CRLF and CR
  std::string encoding;
  bool is_whole;
};

// Finds the ends of the lines in a block, in order.
class LineEnds {
 public:
  LineEnds(std::string_view block, std::string_view line_end)
      : block_(block), line_end_(line_end), feed_(block.find('\n')), return_(block.find('\r')) {}

  // Where the line from `start` ends, and where the next starts; or npos.
  std::pair<size_t, size_t> after(size_t start) {
    if (!line_end_.empty()) {
      const size_t end = block_.find(line_end_, start);
      return {end, end == npos ? npos : end + line_end_.size()};
    }
    if (feed_ < start) feed_ = block_.find('\n', start);
    if (return_ < start) return_ = block_.find('\r', start);
    const size_t end = std::min(feed_, return_);
    return {end, end == npos ? npos : end + (feed_ == end + 1 ? 2 : 1)};
  }

 private:
  std::string_view block_;
  std::string_view line_end_;
  size_t feed_;
  size_t return_;
};

class TextScanner final : public FileScanner {
 public:
  TextScanner(const DataFiles& files, ReadOptions options, const ScanRequest& request)
      : options_(std::move(options)), columns_(request.columns.size()), files_(files.size()) {
    std::vector<std::vector<TextRange>> ranges(files.size());
    workers_in(request.context).for_each(files.size(), [&](size_t i, size_t) {
      files_[i] = std::make_unique<TextFile>(files[i], options_.encoding);
      const uint64_t size = std::clamp<uint64_t>(files[i].info.size / 32, 256 << 10, 8 << 20);
      const std::string line_end = options_.line_end.empty() ? "\n" : options_.line_end;
      ranges[i] = options_.is_whole ? std::vector<TextRange>(1) : files_[i]->parts(size, line_end);
    });
    for (size_t i = 0; i < files.size(); ++i) {
      for (const TextRange range : ranges[i]) parts_.emplace_back(i, range);
    }
  }

  size_t partitions() const override { return parts_.size(); }
  size_t file_of(size_t partition) const override { return parts_[partition].first; }

  void read(size_t partition, Emit emit) const override {
    const TextFile& file = *files_[file_of(partition)];
    TextReader reader(file, parts_[partition].second);
    std::vector<StringRef> lines;
    for (size_t used = 0; reader.next(used);) {
      const std::string_view block = reader.block();
      LineEnds ends(block, options_.line_end);
      for (used = 0; used < block.size();) {
        auto [end, next] = options_.is_whole ? std::pair(npos, npos) : ends.after(used);
        if (std::min(end, block.size()) - used > StringRef::max_size) {
          throw file.error_at(reader.offset() + used, "FAILED_READ_FILE",
                              "the text is longer than a string can be, which is 2 GiB");
        }
        // A CR at the block's end may be the half of a CRLF.
        if (next >= block.size() && !reader.is_last()) break;
        lines.emplace_back(block.substr(used, end - used));
        used = std::min(next, block.size());
        if (lines.size() == batch_capacity && !pass_on(lines, reader, emit)) return;
      }
      if (!lines.empty() && !pass_on(lines, reader, emit)) return;
    }
  }

 private:
  bool pass_on(std::vector<StringRef>& lines, const TextReader& reader, Emit emit) const {
    const auto column = new_column(TypeId::string, lines.size());
    std::ranges::copy(lines, column->allocate_data<StringRef>(lines.size()));
    column->owners.push_back(reader.owner());
    lines.clear();
    return emit({std::vector<Column>(columns_, column), column->size});
  }

  ReadOptions options_;
  size_t columns_;
  std::vector<std::unique_ptr<TextFile>> files_;
  std::vector<std::pair<size_t, TextRange>> parts_;
};

class LineReader final : public FileReader {
 public:
  explicit LineReader(const ReadRequest& request)
      : schema_{{request.schema.empty() ? "value" : request.schema[0].name, TypeId::string}},
        options_{request.options.text("lineSep").value_or(""),
                 checked_encoding(request.options.text("encoding").value_or("")),
                 request.options.flag("wholetext").value_or(false)} {
    constexpr double usual_line_size = 80;
    for (const DataFile& file : request.files) {
      rows_ += options_.is_whole ? 1 : static_cast<double>(file.info.size) / usual_line_size;
    }
  }

  const Schema& schema() const override { return schema_; }
  std::optional<double> estimated_rows() const override { return rows_; }
  std::unique_ptr<FileScanner> scan(DataFiles files, const ScanRequest& request) const override {
    return std::make_unique<TextScanner>(files, options_, request);
  }

 private:
  Schema schema_;
  ReadOptions options_;
  double rows_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> make_reader(const ReadRequest& request) {
  return std::make_unique<LineReader>(request);
}

}  // namespace graft::text

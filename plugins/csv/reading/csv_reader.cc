#include "graft/plugins/csv/reading/csv_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "graft/algebra/interfaces/settings.h"
#include "graft/plugins/csv/file_options.h"
#include "graft/plugins/csv/reading/part_reader.h"

namespace graft::csv {
namespace {

using CsvFiles = std::vector<std::shared_ptr<const CsvFile>>;
using Names = std::vector<std::string>;

struct FilePart {
  size_t file;
  size_t part;
};

std::vector<FilePart> parts_of(const CsvFiles& files) {
  std::vector<FilePart> parts;
  for (size_t file = 0; file < files.size(); ++file) {
    for (size_t part = 0; part < files[file]->parts(); ++part) parts.push_back({file, part});
  }
  return parts;
}

// As Spark does: `_c2` for a column without a name, and `a0`, `a1` for two named `a`.
Names distinct_names(Names names) {
  absl::flat_hash_map<std::string, int> uses;
  for (const std::string& name : names) ++uses[absl::AsciiStrToLower(name)];
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) {
      names[i] = fmt::format("_c{}", i);
    } else if (uses[absl::AsciiStrToLower(names[i])] > 1) {
      names[i] += std::to_string(i);
    }
  }
  return names;
}

class CsvScanner final : public FileScanner {
 public:
  CsvScanner(CsvFiles files, const CsvColumns& columns, const ReadOptions& options,
             const ScanRequest& request)
      : files_(std::move(files)),
        parts_(parts_of(files_)),
        columns_(columns),
        wanted_(request.columns),
        options_(options),
        workers_(workers_in(request.context)) {}

  size_t partitions() const override { return parts_.size(); }
  size_t file_of(size_t partition) const override { return parts_[partition].file; }

  void read(size_t partition, Emit emit) const override {
    const CsvFile& file = *files_[parts_[partition].file];
    const size_t part = parts_[partition].part;
    if (!wanted_.empty() || options_.mode == ReadMode::drop_malformed) {
      return read_part(file, file.range(part, workers_), columns_, wanted_, options_, emit);
    }
    for (size_t left = file.survey(part, workers_).rows; left != 0;) {
      const size_t size = std::min(left, batch_capacity);
      left = emit({{}, size}) ? left - size : 0;
    }
  }

 private:
  CsvFiles files_;
  std::vector<FilePart> parts_;
  const CsvColumns& columns_;
  Ordinals wanted_;
  const ReadOptions& options_;
  const Workers& workers_;
};

class CsvReader final : public FileReader {
 public:
  CsvReader(const ReadRequest& request, Context& context)
      : options_(request.options, request.detect, context.get<const Settings>().time_zone()),
        corrupt_name_(request.options.text("columnNameOfCorruptRecord")) {
    read_first_layout(request.files);
    if (request.schema.empty()) {
      infer_columns(request.files, workers_in(context));
    } else {
      declare_columns(request.schema);
    }
    for (const CsvColumn& column : columns_) schema_.push_back({column.name, column.spelling.type});
    if (rows_) return;
    constexpr double usual_cell_size = 8;
    double bytes = 0;
    for (const DataFile& file : request.files) bytes += static_cast<double>(file.info.size);
    rows_ = bytes / (usual_cell_size * static_cast<double>(width_));
  }

  const Schema& schema() const override { return schema_; }
  std::optional<double> estimated_rows() const override { return rows_; }

  std::unique_ptr<FileScanner> scan(DataFiles files, const ScanRequest& request) const override {
    CsvFiles opened(files.size());
    workers_in(request.context).for_each(files.size(), [&](size_t i, size_t) {
      opened[i] = *cache_.get(files[i], [&] { return open(files[i], false); });
    });
    return std::make_unique<CsvScanner>(std::move(opened), columns_, options_, request);
  }

 private:
  // Of the first file that has any records.
  void read_first_layout(const DataFiles& files) {
    for (const DataFile& file : files) {
      first_ = read_layout(TextFile(file, options_.encoding), options_);
      first_file_ = file.info;
      if (first_.width != 0) break;
    }
    header_ = first_.header;
  }

  std::shared_ptr<const CsvFile> open(const DataFile& file, bool infers) const {
    TextFile text(file, options_.encoding);
    const auto has_header =
        first_.width != 0 ? std::optional(first_.header.has_value()) : std::nullopt;
    Layout layout = file.info == first_file_ ? first_ : read_layout(text, options_, has_header);
    if (layout.header && header_ && options_.given.flag("enforceSchema") != true &&
        !std::ranges::equal(*layout.header, *header_, absl::EqualsIgnoreCase)) {
      throw malformed(
          text, layout.header_offset,
          fmt::format("the header is not the table's, which is {:.200}. With the option "
                      "`enforceSchema`, columns go by position all the same",
                      fmt::to_string(fmt::join(*header_, ", "))));
    }
    return std::make_shared<CsvFile>(std::move(text), std::move(layout), width_, options_, infers);
  }

  void declare_columns(const Schema& schema) {
    check_column_types(schema, /*writes=*/false);
    Names names;
    for (const Field& field : schema) {
      if (field.name == corrupt_name_.value_or("_corrupt_record")) {
        if (!field.type.is(TypeId::string)) {
          throw Error(
              "INVALID_CORRUPT_RECORD_TYPE",
              fmt::format("`{}` takes malformed records, so it must be a STRING.", field.name));
        }
        columns_.push_back({field.name, {}, std::nullopt});
        continue;
      }
      const bool has_commas = field.type.is_numeric() && options_.point == ',';
      columns_.push_back(
          {field.name, {field.type, has_commas ? Notation::comma : Notation::plain}, width_++});
      names.push_back(field.name);
    }
    if (width_ == 0) throw Error("UNABLE_TO_INFER_SCHEMA", "The schema has no column of data.");
    if (options_.given.flag("enforceSchema") == false) header_ = names;
  }

  void infer_columns(const DataFiles& files, const Workers& workers) {
    width_ = first_.width;
    if (width_ == 0) {
      throw Error("UNABLE_TO_INFER_SCHEMA",
                  fmt::format("{} has no columns to read.", files[0].path()));
    }
    std::vector<SpellingGuess> guesses(width_, options_.new_guess());
    if (options_.infers_types) survey(files, guesses, workers);
    const std::vector<Spelling> spellings = best_spellings(guesses, first_.dialect.separator);
    const Names names = distinct_names(header_.value_or(Names(width_)));
    for (size_t i = 0; i < width_; ++i) {
      const bool is_margin = options_.detects && options_.infers_types && !guesses[i].saw_any() &&
                             header_ && (*header_)[i].empty();
      if (!is_margin) columns_.push_back({names[i], spellings[i], i});
    }
    if (corrupt_name_) columns_.push_back({*corrupt_name_, {}, std::nullopt});
  }

  void survey(const DataFiles& files, std::span<SpellingGuess> guesses, const Workers& workers) {
    CsvFiles opened(files.size());
    workers.for_each(files.size(), [&](size_t i, size_t) { opened[i] = open(files[i], true); });
    prepare(opened, workers);
    rows_ = 0;
    for (size_t i = 0; i < files.size(); ++i) {
      auto file = settled(std::move(opened[i]), workers);
      const Survey* last = nullptr;
      size_t rows = 0;
      for (size_t part = 0; part < file->parts(); ++part) {
        const Survey& found = file->survey(part, workers);
        for (size_t column = 0; column < width_; ++column)
          guesses[column].merge(found.guesses[column]);
        rows += found.rows;
        if (found.rows != 0) last = &found;
      }
      if (rows > 2)
        refuse_totals(file->text(), file->layout(), options_, last->last_record, last->last_offset);
      *rows_ += static_cast<double>(rows);
      cache_.get(files[i], [&] { return file; });
    }
  }

  static void prepare(const CsvFiles& files, const Workers& workers) {
    const std::vector<FilePart> parts = parts_of(files);
    workers.for_each(parts.size(), [&](size_t i, size_t) {
      files[parts[i].file]->prepare(parts[i].part, workers);
    });
  }

  // The first escape may come long after the records that detection saw.
  std::shared_ptr<const CsvFile> settled(std::shared_ptr<const CsvFile> file,
                                         const Workers& workers) const {
    if (!options_.detects || options_.given.contains("escape") || file->is_sound(workers))
      return file;
    Layout layout = file->layout();
    layout.dialect.escape = layout.dialect.escape == '\\' ? layout.dialect.quote : '\\';
    auto other = std::make_shared<const CsvFile>(file->text(), layout, width_, options_, true);
    return other->is_sound(workers) ? other : file;
  }

  ReadOptions options_;
  std::optional<std::string> corrupt_name_;
  Layout first_;
  FileInfo first_file_;
  std::optional<Names> header_;  // that every file must have
  size_t width_ = 0;
  CsvColumns columns_;
  Schema schema_;
  std::optional<double> rows_;
  FileCache<std::shared_ptr<const CsvFile>> cache_;
};

}  // namespace

std::unique_ptr<FileReader> make_reader(const ReadRequest& request, Context& context) {
  return std::make_unique<CsvReader>(request, context);
}

}  // namespace graft::csv

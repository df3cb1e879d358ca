#include "graft/plugins/json/source/json_reader.h"

#include <fmt/format.h>

#include <numeric>

#include "graft/algebra/interfaces/settings.h"
#include "graft/plugins/json/source/survey.h"

namespace graft::json {
namespace {

std::string cause_of(const Misfit& misfit) {
  const Item& item = *misfit.item;
  if (!misfit.wanted) {
    return fmt::format(
        "the key `{:.100}` appears twice in one object. To read it all the same, set the option "
        "`mode` to PERMISSIVE",
        item.key);
  }
  const std::string_view quote = item.kind == Kind::string ? "\"" : "";
  return fmt::format("{}{}{:.100}{} is not a value of the type {:.100}",
                     item.key.empty() ? "" : fmt::format("in `{:.100}`, ", item.key), quote,
                     item.text, quote, to_sql(misfit.wanted));
}

// The field that takes the text of malformed records.
std::optional<size_t> text_field(std::span<const Field> fields, const ReadOptions& options) {
  const auto found = std::ranges::find(fields, options.corrupt_column, &Field::name);
  if (options.mode != ReadMode::permissive || found == fields.end()) return std::nullopt;
  if (found->type.is(TypeId::string)) return found - fields.begin();
  throw Error("INVALID_CORRUPT_RECORD_TYPE",
              fmt::format("`{}` takes malformed records, so it must be a STRING.", found->name));
}

class JsonScanner : public FileScanner {
 public:
  // It converts the fields of `record`, and gives those in `columns`.
  JsonScanner(DataFiles files, DataType record, Ordinals columns, const ReadOptions& options,
              const Workers& workers)
      : files_(std::move(files)),
        record_(record),
        columns_(std::move(columns)),
        options_(&options),
        workers_(&workers) {}

  const DataFiles& files() const { return files_; }
  void add(size_t file, Part part, bool is_standard, bool is_narrow) {
    parts_.push_back({file, part, is_standard, is_standard && is_narrow});
  }

  size_t partitions() const override { return parts_.size(); }
  size_t file_of(size_t partition) const override { return parts_[partition].file; }

  void read(size_t partition, Emit emit) const override {
    const TextFile text(files_[file_of(partition)], options_->encoding);
    RecordReader reader(text, parts_[partition].part, options_->conversion.leniency);
    if (parts_[partition].is_standard) reader.skip_utf8_check();
    if (parts_[partition].skips_members) reader.parser().keep_only(record_.fields());
    Converter converter(record_, options_->conversion, text_field(record_.fields(), *options_));
    std::vector<uint32_t> kept;
    while (const auto record = reader.next()) {
      const bool fits = converter.append(record->object, record->text);
      if (!fits && options_->mode == ReadMode::fail_fast) {
        if (!record->object) throw reader.fault();
        throw reader.error_at(*record, *converter.misfit().item, cause_of(converter.misfit()));
      }
      if (fits || options_->mode == ReadMode::permissive) kept.push_back(converter.size() - 1);
      if (converter.is_full() && !flush(converter, kept, emit)) return;
    }
    flush(converter, kept, emit);
  }

 private:
  struct Partition {
    size_t file;
    Part part;
    bool is_standard;
    bool skips_members;
  };

  bool flush(Converter& converter, std::vector<uint32_t>& kept, Emit emit) const {
    workers_->check_cancelled();
    const Column records = converter.finish();
    Batch batch{.size = records->size};
    for (const uint32_t column : columns_) batch.columns.push_back(records->children[column]);
    if (kept.size() < batch.size) batch = take(batch, {kept.data(), kept.size()});
    kept.clear();
    return batch.size == 0 || emit(batch);
  }

  DataFiles files_;
  DataType record_;
  Ordinals columns_;
  const ReadOptions* options_;
  const Workers* workers_;
  std::vector<Partition> parts_;
};

class JsonReader : public FileReader {
 public:
  JsonReader(const ReadRequest& request, Context& context)
      : options_(request.options, context.get<const Settings>().time_zone()),
        schema_(request.schema) {
    if (schema_.empty()) {
      infer(request.files, workers_in(context));
    } else {
      checks_all_fields_ =
          options_.mode == ReadMode::drop_malformed || text_field(schema_, options_);
    }
  }

  const Schema& schema() const override { return schema_; }
  bool prunes_fields() const override { return !checks_all_fields_; }
  std::optional<double> estimated_rows() const override { return rows_; }

  std::unique_ptr<FileScanner> scan(DataFiles files, const ScanRequest& request) const override {
    Schema fields = checks_all_fields_ ? schema_ : Schema();
    Ordinals columns = request.columns;
    for (size_t i = 0; i < columns.size() && !checks_all_fields_; ++i) {
      const Field& field = schema_[std::exchange(columns[i], i)];
      fields.push_back({field.name, request.types.empty() ? field.type : request.types[i]});
    }
    const bool is_narrow = fields.size() < schema_.size();
    const Workers& workers = workers_in(request.context);
    auto scanner =
        std::make_unique<JsonScanner>(std::move(files), DataType::structure(std::move(fields)),
                                      std::move(columns), options_, workers);
    for (size_t i = 0; const DataFile& file : scanner->files()) {
      const auto known = splits_.get(file, [&] {
        Split fresh = split_of(file, workers);
        if (!fresh.is_certain) survey({&file, 1}, {&fresh, 1}, options_, workers, nullptr);
        return fresh;
      });
      for (const Part& part : known->parts) scanner->add(i, part, known->is_standard, is_narrow);
      ++i;
    }
    return scanner;
  }

 private:
  Split split_of(const DataFile& file, const Workers& workers) const {
    return split(file, options_.encoding, options_.conversion.leniency, workers.size());
  }

  void infer(const DataFiles& files, const Workers& workers) {
    std::vector<Split> splits(files.size());
    workers.for_each(files.size(),
                     [&](size_t i, size_t /*worker*/) { splits[i] = split_of(files[i], workers); });
    TypeGuess guess(options_.inference);
    rows_ = static_cast<double>(survey(files, splits, options_, workers, &guess));
    const DataType record = guess.best();
    schema_.assign(record.fields().begin(), record.fields().end());
    for (size_t i = 0; i < files.size(); ++i) {
      splits_.get(files[i], [&] { return std::move(splits[i]); });
    }
  }

  ReadOptions options_;
  Schema schema_;
  // Which records count as malformed must not depend on the columns that a query reads.
  bool checks_all_fields_ = false;
  std::optional<double> rows_;
  FileCache<Split> splits_;
};

}  // namespace

std::unique_ptr<FileReader> json_reader(const ReadRequest& request, Context& context) {
  return std::make_unique<JsonReader>(request, context);
}

}  // namespace graft::json

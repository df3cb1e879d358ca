#include "graft/plugins/csv/reading/part_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "graft/algebra/data/column_builder.h"
#include "graft/plugins/csv/reading/column_decoder.h"

namespace graft::csv {
namespace {

// A batch is smaller where records have many cells, or long ones.
constexpr size_t most_batch_cells = size_t{1} << 19;
constexpr size_t most_batch_text = size_t{8} << 20;

class PartReader {
 public:
  PartReader(const CsvFile& file, TextRange range, const CsvColumns& columns,
             const Ordinals& wanted, const ReadOptions& options)
      : file_(file),
        columns_(columns),
        wanted_(wanted),
        mode_(options.mode),
        capacity_(capacity_for(file)),
        records_(file.text(), file.splitter(), file.width(), range, capacity_),
        decoder_of_(columns.size()) {
    if (file.is_checked()) records_.skip_utf8_check();
    std::vector<bool> is_wanted(columns.size());
    for (const uint32_t column : wanted) {
      is_wanted[column] = true;
      keeps_text_ |= !columns[column].cell;
    }
    // Whether a record is malformed must not depend on the columns that a query reads.
    const bool checks_all = keeps_text_ || mode_ == ReadMode::drop_malformed;
    for (size_t i = 0; i < columns.size(); ++i) {
      const auto& [name, spelling, cell] = columns[i];
      const bool can_misfit = spelling.type.storage() != Storage::string;
      if (!cell || !(is_wanted[i] || (checks_all && can_misfit))) continue;
      decoder_of_[i] = decoders_.size();
      decoders_.emplace_back(&columns[i], ColumnDecoder(*cell, spelling, options.reader));
    }
  }

  void read(Scanner::Emit emit) {
    uint64_t batch_start = records_.position();
    while (records_.next()) {
      const bool is_full = size_ + records_.size() > capacity_ ||
                           records_.position() - batch_start > most_batch_text;
      if (is_full && size_ != 0) {
        if (!emit(finish())) return;
        batch_start = records_.position();
      }
      append();
    }
    if (size_ != 0) emit(finish());
  }

 private:
  static size_t capacity_for(const CsvFile& file) {
    const bool is_sized = file.text().is_seekable();
    const uint64_t cells = is_sized ? file.text().file().info.size + 1 : most_batch_cells;
    return std::clamp<size_t>(std::min(cells, most_batch_cells) / file.width(), 1, batch_capacity);
  }

  void append() {
    misfits_.clear();
    for (const FlawedRecord& record : records_.flawed()) {
      if (mode_ == ReadMode::fail_fast || record.flaw == Flaw::too_long) {
        throw malformed(file_.text(), record, file_.layout().dialect, file_.width());
      }
      misfits_.push_back(record.row);
    }
    for (auto& [column, decoder] : decoders_) {
      if (size_ == 0) decoder.start(capacity_);
      decoder.append(records_, misfits_);
      if (mode_ == ReadMode::fail_fast && !misfits_.empty()) throw misfit(*column, misfits_[0]);
    }
    if (keeps_text_ || mode_ == ReadMode::drop_malformed) sort_out();
    size_ += records_.size();
  }

  void sort_out() {
    std::ranges::sort(misfits_);
    for (size_t row = 0; row < records_.size(); ++row) {
      const bool is_sound = !std::ranges::binary_search(misfits_, row);
      if (is_sound) sound_rows_.push_back(size_ + row);
      if (keeps_text_) is_sound ? texts_.append_null() : texts_.append_string(records_.record(row));
    }
  }

  Batch finish() {
    std::vector<Column> decoded;
    for (auto& [column, decoder] : decoders_) decoded.push_back(decoder.finish());
    const Column texts = keeps_text_ ? texts_.finish() : nullptr;
    Batch batch{{}, std::exchange(size_, 0)};
    for (const uint32_t column : wanted_) {
      batch.columns.push_back(columns_[column].cell ? decoded[decoder_of_[column]] : texts);
    }
    if (mode_ == ReadMode::drop_malformed && sound_rows_.size() != batch.size) {
      batch = take(batch, {sound_rows_.data(), sound_rows_.size()});
    }
    sound_rows_.clear();
    return batch;
  }

  Error misfit(const CsvColumn& column, size_t row) {
    const std::string_view raw = records_.cells(column.cell.value_or(0))[row];
    const DataType type = column.spelling.type;
    const char* option = type.is(TypeId::date) ? "dateFormat" : "timestampFormat";
    if (type.is(TypeId::timestamp_ntz)) option = "timestampNTZFormat";
    return malformed(
        file_.text(), records_.offset_of(raw),
        fmt::format("{:?} in the column `{}` is not a value of type {}. See the options "
                    "`{}` and `mode`",
                    records_.text_of(raw).substr(0, 100), column.name, to_sql(type),
                    type.is_datetime() ? option : "nullValue"));
  }

  const CsvFile& file_;
  const CsvColumns& columns_;
  const Ordinals& wanted_;
  ReadMode mode_;
  size_t capacity_;
  RecordReader records_;
  std::vector<std::pair<const CsvColumn*, ColumnDecoder>> decoders_;
  std::vector<size_t> decoder_of_;
  bool keeps_text_ = false;

  // Of the batch under way.
  size_t size_ = 0;
  std::vector<uint32_t> misfits_;  // among the latest records
  std::vector<uint32_t> sound_rows_;
  ColumnBuilder texts_{TypeId::string};
};

}  // namespace

void read_part(const CsvFile& file, TextRange range, const CsvColumns& columns,
               const Ordinals& wanted, const ReadOptions& options, Scanner::Emit emit) {
  PartReader(file, range, columns, wanted, options).read(emit);
}

}  // namespace graft::csv

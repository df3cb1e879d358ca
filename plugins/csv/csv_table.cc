#include "graft/plugins/csv/csv_table.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/data/text.h"
#include "graft/plugins/csv/detection.h"

namespace graft::csv {

constexpr size_t rows_per_partition = 4 * batch_capacity;

CsvTable::CsvTable(const LocalFiles& files, CsvOptions options, CsvColumns columns)
    : options_(std::move(options)), columns_(std::move(columns)) {
  // A schema that the user wrote names every cell.
  if (!columns_.empty() && !columns_[0].spelling) width_ = columns_.size();
  for (const LocalFile& file : files) add(file);
  if (columns_.empty()) name_columns();
  if (columns_.empty() || (rows_ != 0 && columns_.back().cell >= width_)) {
    throw Error("UNABLE_TO_INFER_SCHEMA", fmt::format("{} has no columns to read.", options_.path));
  }
}

void CsvTable::add(const LocalFile& data_file) {
  TextFile text(data_file, options_.encoding);
  const bool detect = !options_.dialect;
  const Dialect detected = options_.dialect ? *options_.dialect : detect_dialect(text);
  const auto& [file, dialect] = members_.emplace_back(std::move(text), detected);
  const size_t start = detect ? detect_start(file, dialect) : 0;

  RecordReader reader(file, dialect, start);
  Cells cells;
  if ((detect ? detect_header(file, dialect, start) : options_.header) && reader.next(cells)) {
    check_header(cells, file, reader.record_start());
  }
  const bool infer = columns_.empty() && options_.infer_types;
  if (detect && !header_.empty()) refuse_units_row(file, dialect, reader.position());
  std::optional<size_t> last_start;
  for (size_t row = 0; reader.next(cells); ++row) {
    if (row >= 2) last_start = reader.record_start();
    if (width_ == 0) width_ = cells.size();
    // A separator at the end of a line adds nothing.
    while (detect && cells.size() > width_ && cells.back().empty()) cells.pop_back();
    if (cells.size() != width_) {
      throw file.error_at(reader.record_start(),
                          fmt::format("expected {} values separated by {:?}, but found {}", width_,
                                      dialect.separator, cells.size()));
    }
    if (row % rows_per_partition == 0) {
      partitions_.push_back({members_.size() - 1, reader.record_start(), 0});
    }
    ++partitions_.back().rows;
    ++rows_;
    guesses_.resize(width_);
    for (size_t i = 0; infer && i < width_; ++i) {
      if (!is_null(cells[i])) guesses_[i].see(cells[i]);
    }
  }
  if (detect && last_start) refuse_total_row(file, dialect, *last_start);
}

void CsvTable::check_header(const Cells& cells, const TextFile& file, size_t offset) {
  std::vector<std::string> names;
  for (const std::string_view cell : cells) names.emplace_back(absl::StripAsciiWhitespace(cell));
  if (header_.empty()) header_ = names;
  if (width_ == 0) width_ = names.size();
  if (!std::ranges::equal(names, header_, absl::EqualsIgnoreCase)) {
    throw file.error_at(offset, "the header is not that of the table's first file");
  }
}

// As Spark does: `_c2` for a column without a name, and `a0`, `a1` for two named `a`.
void CsvTable::name_columns() {
  std::vector<std::string> names = header_;
  names.resize(width_);
  guesses_.resize(width_);
  absl::flat_hash_map<std::string, int> uses;
  for (const std::string& name : names) ++uses[absl::AsciiStrToLower(name)];
  for (size_t i = 0; i < width_; ++i) {
    std::string& name = names[i];
    if (name.empty()) {
      if (!options_.dialect && !guesses_[i].saw_any()) continue;  // a spreadsheet's margin
      name = fmt::format("_c{}", i);
    } else if (uses[absl::AsciiStrToLower(name)] > 1) {
      name += std::to_string(i);
    }
    const Spelling spelling = guesses_[i].best(members_[0].dialect.separator);
    columns_.push_back({{name, type_spelt(spelling)}, i, spelling});
  }
}

void CsvTable::read(size_t partition, const Ordinals& columns, Scanner::Emit emit) const {
  const auto& [member, start, rows] = partitions_[partition];
  const auto& [file, dialect] = members_[member];
  RecordReader reader(file, dialect, start);
  const auto append = [&](const CsvColumn& column, std::string_view cell, ColumnBuilder& out) {
    const DataType type = column.field.type;
    if (is_null(cell)) return out.append_null();
    if (type.storage() == Storage::string) return out.append_string(cell);
    if (int64_t slot = 0; column.spelling && read_plainly(cell, *column.spelling, &slot)) {
      return out.append_slot(&slot);
    }
    const auto value = column.spelling ? read_spelt(cell, *column.spelling, options_.zone)
                                       : parse_value(cell, type, options_.zone);
    if (value) return out.append(*value);
    throw file.error_at(reader.record_start(),
                        fmt::format("{:?} in the column `{}` is not a value of type {}",
                                    cell.substr(0, 100), column.field.name, to_sql(type)));
  };

  std::vector<ColumnBuilder> builders;
  for (const uint32_t column : columns) builders.emplace_back(columns_[column].field.type);
  Cells cells;
  for (size_t left = rows; left != 0;) {
    Batch batch{{}, std::min(left, batch_capacity)};
    for (size_t row = 0; row < batch.size && !columns.empty(); ++row) {
      if (!reader.next(cells) || cells.size() < width_) {
        throw file.error_at(reader.record_start(), "the file changed while it was read");
      }
      for (size_t i = 0; i < columns.size(); ++i) {
        append(columns_[columns[i]], cells[columns_[columns[i]].cell], builders[i]);
      }
    }
    for (ColumnBuilder& builder : builders) batch.columns.push_back(builder.finish());
    if (!emit(batch)) return;
    left -= batch.size;
  }
}

}  // namespace graft::csv

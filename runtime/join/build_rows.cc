#include "graft/runtime/join/build_rows.h"

#include <algorithm>

#include "graft/runtime/sort/pieces.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

constexpr size_t rows_per_morsel = 8 * batch_capacity;

}  // namespace

struct BuildRows::Local {
  std::vector<Piece> pieces;
  std::vector<Column> dictionaries;  // the first that each column has had
};

BuildRows::BuildRows(size_t keys, const Execution& execution) : keys_(keys), locals_(execution) {}

BuildRows::~BuildRows() = default;

void BuildRows::add(const Task& task, std::span<const Column> columns, Selection rows) {
  Local& local = locals_.of(task);
  local.dictionaries.resize(columns.size());
  Batch batch{{}, rows.size};
  batch.columns.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    // A few rows must not hold on to a dictionary for each batch, nor to all of its text.
    const Column& dictionary = columns[i]->dictionary;
    if (!local.dictionaries[i]) local.dictionaries[i] = dictionary;
    const bool is_another = dictionary && dictionary != local.dictionaries[i];
    batch.columns.push_back(is_another ? flatten(columns[i], rows) : take(columns[i], rows));
  }
  local.pieces.push_back({task.morsel(), 0, detached(batch, Selection::all(rows.size))});
}

void BuildRows::finish(Execution& execution) {
  for (Local* local : locals_.all()) {
    std::ranges::move(local->pieces, std::back_inserter(pieces_));
    local->pieces = {};
  }
  if (pieces_.empty()) return;
  std::ranges::stable_sort(pieces_, {}, &Piece::morsel);
  for (Piece& piece : pieces_) {
    piece.first_row = static_cast<uint32_t>(size_);
    size_ += piece.batch.size;
  }
  if (size_ >= UINT32_MAX) {
    throw Error("JOIN_TOO_LARGE",
                "The side of a join that is held in memory has over 4 billion rows.");
  }

  payload_.resize(pieces_[0].batch.columns.size() - keys_);
  const size_t morsels = std::min(payload_.size(), size_ / rows_per_morsel + 1);
  execution.for_each_morsel(morsels, [&](Task&, size_t morsel) {
    for (size_t field = morsel; field < payload_.size(); field += morsels) gather_payload(field);
  });
  for (Piece& piece : pieces_) piece.batch.columns.resize(keys_);
}

// Takes the column out of the pieces, so that the rows are never all held twice.
void BuildRows::gather_payload(size_t field) {
  std::vector<Batch> parts;
  parts.reserve(pieces_.size());
  for (Piece& piece : pieces_) {
    parts.push_back({{std::move(piece.batch.columns[keys_ + field])}, piece.batch.size});
  }
  auto& [values, entries] = payload_[field];
  values = joined(pieces_of(std::move(parts))).columns[0];
  if (values->type.storage() != Storage::string || values->encoding != Encoding::plain) return;
  auto without_nulls = std::make_shared<ColumnData>(*values);
  without_nulls->nulls = nullptr;
  entries = std::move(without_nulls);
}

void BuildRows::drop_keys() {
  for (const Piece& piece : pieces_) {
    for (const Column& key : piece.batch.columns) key_text_.share_strings(key);
  }
  pieces_ = {};
}

void BuildRows::for_each_piece(Execution& execution,
                               absl::FunctionRef<void(Task&, const Piece&)> visit) const {
  const size_t count = pieces_.size();
  const size_t morsels = std::min(count, size_ / rows_per_morsel + 1);
  execution.for_each_morsel(morsels, [&](Task& task, size_t morsel) {
    for (size_t i = count * morsel / morsels; i < count * (morsel + 1) / morsels; ++i) {
      visit(task, pieces_[i]);
    }
  });
}

Column BuildRows::read(size_t field, Selection rows) const {
  const auto& [values, entries] = payload_[field];
  if (!entries || !rows.rows) return take(values, rows);
  // A string is fetched only if some operator reads it.
  auto column = new_column(values->type, rows.size);
  column->encoding = Encoding::dictionary;
  column->code_size = sizeof(uint32_t);
  column->dictionary = entries;
  std::copy_n(rows.rows, rows.size, column->allocate_data<uint32_t>(rows.size));
  if (values->nulls) {
    uint8_t* nulls = column->allocate_nulls();
    uint8_t any = 0;
    for (size_t i = 0; i < rows.size; ++i) any |= nulls[i] = values->nulls[rows.rows[i]];
    if (!any) column->nulls = nullptr;
  }
  return column;
}

}  // namespace graft

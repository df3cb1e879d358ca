#include "graft/runtime/cache/dictionary.h"

#include <algorithm>

#include "graft/algebra/data/slots.h"
#include "graft/runtime/cache/packing.h"

namespace graft::cache {
namespace {

constexpr size_t max_entries = size_t{1} << 16;
constexpr uint32_t untranslated = UINT32_MAX;

// Work on a dictionary is done for all its entries, so a large one must save several rows each.
bool pays(size_t entries, size_t rows) {
  return entries <= 256 || (entries <= max_entries && entries * 4 <= rows);
}

}  // namespace

uint32_t LocalDictionary::code_of(const StringRef& text) {
  return codes_
      .lazy_emplace(text,
                    [&](const auto& construct) {
                      const auto code = static_cast<uint32_t>(values_.size());
                      construct(values_.emplace_back(bytes_.copy(text.view())), code);
                    })
      ->second;
}

std::shared_ptr<ColumnData> LocalDictionary::encode(const ColumnData& column, Selection rows) {
  if (values_.size() > max_entries) return nullptr;
  auto piece = new_column(column.type, rows.size);
  piece->encoding = Encoding::dictionary;
  piece->code_size = 2;
  piece->dictionary = column_;
  auto* out = piece->allocate_data<uint16_t>(rows.size);

  const bool is_coded =
      column.encoding == Encoding::dictionary && column.dictionary->size <= max_entries;
  if (is_coded && column.dictionary != input_dictionary_) {
    input_dictionary_ = column.dictionary;
    translated_.assign(input_dictionary_->size, untranslated);
  }
  const auto code_at = [&](size_t row) -> uint32_t {
    if (column.is_null(row)) return 0;
    if (!is_coded) return code_of(slot_at<StringRef>(column, row));
    uint32_t& code = translated_[column.code(row)];
    if (code == untranslated) code = code_of(slot_at<StringRef>(column, row));
    return code;
  };
  for (size_t i = 0; i < rows.size; ++i) out[i] = static_cast<uint16_t>(code_at(rows[i]));
  return values_.size() > max_entries ? nullptr : piece;
}

void LocalDictionary::seal() {
  column_->size = values_.size();
  // NULL rows have the code 0, even if there are no others.
  if (values_.empty()) values_.emplace_back();
  std::ranges::copy(values_, column_->allocate_data<StringRef>(values_.size()));
  column_->share_strings(bytes_);
}

std::unique_ptr<MergedDictionary> MergedDictionary::of(std::span<const Column> pieces,
                                                       size_t rows) {
  auto merged = std::make_unique<MergedDictionary>();
  std::vector<StringRef> values;
  for (const Column& piece : pieces) {
    const ColumnData* local = piece->dictionary.get();
    if (!local || !pays(local->size, rows)) return nullptr;
    if (merged->translations_.try_emplace(local).second) {
      values.insert(values.end(), local->slots<StringRef>(),
                    local->slots<StringRef>() + local->size);
    }
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  if (!pays(values.size(), rows)) return nullptr;
  if (values.empty()) values.emplace_back();

  for (auto& [local, codes] : merged->translations_) {
    for (const StringRef& text : std::span(local->slots<StringRef>(), local->size)) {
      codes.push_back(
          static_cast<uint16_t>(std::ranges::lower_bound(values, text) - values.begin()));
    }
    if (codes.empty()) codes.push_back(0);
  }
  merged->values_ =
      copy_strings({.type = pieces[0]->type, .size = values.size(), .data = values.data()});
  return merged;
}

}  // namespace graft::cache

#include "graft/runtime/interpreter/filter/dictionary_cache.h"

#include <algorithm>
#include <utility>

#include "graft/runtime/interpreter/evaluation.h"

namespace graft::interpreter {
namespace {

constexpr size_t max_entries = 64;
constexpr size_t always_pays = 256;  // entries

Truths test_values(const Program& condition, uint32_t column, Column values) {
  Batch batch{std::vector<Column>(column + 1), values->size};
  batch.columns[column] = std::move(values);
  return Truths(Evaluation(condition, batch).result(0, Selection::all(batch.size)));
}

AcceptedCodes test_dictionary(const Program& condition, uint32_t column, const Column& dictionary) {
  AcceptedCodes accepted{std::vector<uint8_t>(dictionary->size)};
  IntegerSet::Ranges runs;
  for (size_t start = 0; start < dictionary->size; start += batch_capacity) {
    const size_t size = std::min(batch_capacity, dictionary->size - start);
    const Truths truths = test_values(condition, column, slice(dictionary, start, size));
    for (size_t i = 0; i < size; ++i) {
      if (!truths.is(true, i)) continue;
      const auto code = static_cast<int64_t>(start + i);
      accepted.by_code[code] = 1;
      if (runs.empty() || runs.back().max + 1 != code) runs.push_back({code, code});
      runs.back().max = code;
    }
  }
  accepted.codes = IntegerSet(std::move(runs));
  const Column null = repeat(Value::null(dictionary->type), 1);
  accepted.null = test_values(condition, column, null).is(true, 0);
  return accepted;
}

}  // namespace

bool DictionaryCache::pays(const Column& dictionary, size_t rows) {
  if (dictionary->size <= std::max(rows, always_pays)) return true;
  const std::scoped_lock lock(mutex_);
  Entry& entry = entry_of(dictionary);
  entry.rows += rows;
  return entry.accepted || dictionary->size <= entry.rows;
}

std::shared_ptr<const AcceptedCodes> DictionaryCache::codes(const Column& dictionary,
                                                            const Program& condition,
                                                            uint32_t column) {
  std::unique_lock lock(mutex_);
  if (auto known = entry_of(dictionary).accepted) return known;
  lock.unlock();
  auto accepted = std::make_shared<AcceptedCodes>(test_dictionary(condition, column, dictionary));
  lock.lock();
  return entry_of(dictionary).accepted = std::move(accepted);
}

DictionaryCache::Entry& DictionaryCache::entry_of(const Column& dictionary) {
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->dictionary == dictionary) return *entry;
  }
  // A dictionary that nobody else holds will not come again.
  std::erase_if(entries_, [](const Entry& entry) { return entry.dictionary.use_count() == 1; });
  if (entries_.size() == max_entries) entries_.erase(entries_.begin());
  entries_.push_back({dictionary});
  return entries_.back();
}

}  // namespace graft::interpreter

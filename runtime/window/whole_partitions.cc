// Each thread aggregates one stretch of the rows. Their states are merged in order, since functions
// such as `first` see it.

#include "graft/runtime/window/whole_partitions.h"

#include <algorithm>
#include <atomic>
#include <deque>

#include "graft/runtime/rows/row_format.h"

namespace graft {
namespace {

constexpr size_t max_partitions = 8 * batch_capacity;
constexpr size_t pieces_per_morsel = 8;

// Numbers partitions in the order in which they first come.
class PartitionNumbers {
 public:
  explicit PartitionNumbers(const RowFormat& format) : format_(format) {}

  size_t size() const { return hashes_.size(); }

  // Of `count` keys as a RowBatch has them.
  void find(const std::byte* keys, const uint64_t* hashes, size_t count, uint32_t* numbers) {
    make_room(size() + count);
    const size_t width = format_.size();
    const size_t mask = slots_.size() - 1;
    format_.with_equality([&](auto equal) {
      for (size_t i = 0; i < count; ++i) {
        const std::byte* key = keys + i * width;
        size_t at = hashes[i] & mask;
        while (slots_[at] != none && !equal(&keys_[slots_[at] * width], key)) at = (at + 1) & mask;
        if (slots_[at] == none) {
          slots_[at] = size();
          hashes_.push_back(hashes[i]);
          keys_.resize(keys_.size() + width);
          format_.keep(key, &keys_[keys_.size() - width], text_);
        }
        numbers[i] = slots_[at];
      }
    });
  }

  // The numbers here of all the partitions of `other`.
  std::vector<uint32_t> find_all(const PartitionNumbers& other) {
    std::vector<uint32_t> numbers(other.size());
    find(other.keys_.data(), other.hashes_.data(), other.size(), numbers.data());
    return numbers;
  }

 private:
  static constexpr uint32_t none = UINT32_MAX;

  void make_room(size_t count) {
    if (slots_.size() >= 2 * count) return;
    slots_.assign(std::bit_ceil(2 * count), none);
    for (uint32_t number = 0; number < size(); ++number) {
      size_t at = hashes_[number];
      while (slots_[at & (slots_.size() - 1)] != none) ++at;
      slots_[at & (slots_.size() - 1)] = number;
    }
  }

  const RowFormat& format_;
  std::vector<uint32_t> slots_;
  std::vector<uint64_t> hashes_;
  std::vector<std::byte> keys_;
  Arena text_;
};

// The states of all the calls, for each of some partitions.
struct Totals {
  explicit Totals(const RowFormat& format) : numbers(format) {}

  void grow(size_t partitions, size_t state_size) {
    while (states.size() < partitions) {
      auto* state = reinterpret_cast<std::byte*>(arena.allocate(state_size));
      std::fill_n(states.emplace_back(state), state_size, std::byte());
    }
  }

  PartitionNumbers numbers;
  std::vector<std::byte*> states;
  Arena arena;
  std::vector<uint32_t> merged_as;
};

class WholePartitions {
 public:
  WholePartitions(const Pieces& rows, std::span<const SortKey> keys,
                  std::span<const BoundWindowCall> calls)
      : rows_(rows),
        keys_(keys),
        calls_(calls),
        format_(schema(), RowFormat::Use::group_key),
        numbers_(rows.size()) {
    for (const BoundWindowCall& call : calls)
      offsets_.push_back(offsets_.back() + call.accumulator().state_size());
  }

  bool aggregate(Execution& execution) {
    const size_t count = std::min(execution.workers(), rows_.size());
    for (size_t i = 0; i < count; ++i) stretches_.emplace_back(format_);
    std::atomic<bool> fits = true;
    execution.for_each_morsel(count, [&](Task& task, size_t stretch) {
      RowBatch scratch(format_);
      for (size_t piece = 0; piece < rows_.size() && fits && task.wants_more(); ++piece) {
        if (stretch_of(piece) != stretch) continue;
        add(piece, stretches_[stretch], scratch);
        if (stretches_[stretch].states.size() > max_partitions) fits = false;
      }
    });
    return fits;
  }

  // For each call, a value for each partition.
  std::vector<Column> finish() {
    Totals all(format_);
    for (Totals& stretch : stretches_) {
      stretch.merged_as =
          keys_.empty() ? std::vector<uint32_t>{0} : all.numbers.find_all(stretch.numbers);
      all.grow(std::max<size_t>(all.numbers.size(), 1), offsets_.back());
      std::vector<std::byte*> into;
      for (const uint32_t number : stretch.merged_as) into.push_back(all.states[number]);
      for (size_t i = 0; i < calls_.size(); ++i) {
        calls_[i].accumulator().merge({into, offsets_[i]}, {stretch.states, offsets_[i]},
                                      all.arena);
      }
    }
    std::vector<Column> results;
    for (size_t i = 0; i < calls_.size(); ++i)
      results.push_back(calls_[i].finish({all.states, offsets_[i]}));
    return results;
  }

  Batch with_results(size_t piece, size_t width, std::span<const Column> results) const {
    Batch batch = *rows_[piece].batch;
    batch.columns.resize(width);
    uint32_t* numbers = numbers_[piece].get();
    const std::vector<uint32_t>& merged_as = stretches_[stretch_of(piece)].merged_as;
    for (size_t row = 0; numbers && row < batch.size; ++row) numbers[row] = merged_as[numbers[row]];
    for (const Column& result : results) {
      batch.columns.push_back(numbers ? take(result, {numbers, batch.size})
                                      : repeat(result, 0, batch.size));
    }
    return batch;
  }

 private:
  Schema schema() const {
    Schema fields;
    for (const SortKey& key : keys_) {
      const auto has_nulls = [&](const Piece& piece) {
        return piece.batch->columns[key.column]->nulls != nullptr;
      };
      fields.push_back(
          {"", rows_[0].batch->columns[key.column]->type, std::ranges::any_of(rows_, has_nulls)});
    }
    return fields;
  }

  size_t stretch_of(size_t piece) const { return piece * stretches_.size() / rows_.size(); }

  void add(size_t piece, Totals& totals, RowBatch& scratch) {
    const Batch& batch = *rows_[piece].batch;
    std::byte* states[batch_capacity];
    if (keys_.empty()) {
      totals.grow(1, offsets_.back());
    } else {
      std::vector<Column> keys;
      for (const SortKey& key : keys_) keys.push_back(batch.columns[key.column]);
      scratch.write(keys, Selection::all(batch.size));
      scratch.hash();
      uint32_t* numbers = (numbers_[piece] = allocate<uint32_t>(batch.size)).get();
      totals.numbers.find(scratch.data(), scratch.hashes(), batch.size, numbers);
      totals.grow(totals.numbers.size(), offsets_.back());
      for (size_t row = 0; row < batch.size; ++row) states[row] = totals.states[numbers[row]];
    }
    for (size_t i = 0; i < calls_.size(); ++i) {
      const std::vector<Column> arguments = calls_[i].arguments(batch.columns, batch.size);
      const Accumulator& accumulator = calls_[i].accumulator();
      if (keys_.empty()) {
        accumulator.update_one(arguments, batch.size, totals.states[0] + offsets_[i], totals.arena);
      } else {
        accumulator.update(arguments, {{states, batch.size}, offsets_[i]}, totals.arena);
      }
    }
  }

  const Pieces& rows_;
  std::span<const SortKey> keys_;
  std::span<const BoundWindowCall> calls_;
  RowFormat format_;
  std::vector<size_t> offsets_{0};  // of each call's state, and then the size of all
  std::deque<Totals> stretches_;
  std::vector<std::shared_ptr<uint32_t[]>> numbers_;  // for each row of each piece, in its stretch
};

}  // namespace

bool aggregate_whole_partitions(const Pieces& rows, size_t width, std::span<const SortKey> keys,
                                std::span<const BoundWindowCall> calls, Execution& execution,
                                Sink sink) {
  WholePartitions partitions(rows, keys, calls);
  if (!partitions.aggregate(execution)) return false;
  std::vector<Column> results;
  execution.for_each_morsel(1, [&](Task&, size_t) { results = partitions.finish(); });
  const size_t morsels = (rows.size() + pieces_per_morsel - 1) / pieces_per_morsel;
  execution.for_each_morsel(morsels, [&](Task& task, size_t morsel) {
    const size_t end = std::min(rows.size(), (morsel + 1) * pieces_per_morsel);
    for (size_t piece = morsel * pieces_per_morsel; piece < end && task.wants_more(); ++piece) {
      sink(task, partitions.with_results(piece, width, results), Selection::all(rows[piece].size));
    }
  });
  return true;
}

}  // namespace graft

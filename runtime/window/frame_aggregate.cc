// The rows are cut wherever a frame starts or ends, and each piece is aggregated once. A frame is
// then a run of pieces. It is put together from two states, as in a queue made of two stacks: one
// from its start to a pivot, and one from the pivot to its end. No state has to forget a row, so
// any Accumulator will do, and rows are merged in their order.

#include "graft/runtime/window/frame_aggregate.h"

#include <array>
#include <cstring>
#include <numeric>

#include "graft/algebra/interfaces/frame_aggregator.h"

namespace graft {
namespace {

// Some states side by side, with what they point to.
class StateArray {
 public:
  StateArray(const Accumulator& accumulator, size_t count)
      : size_(accumulator.state_size()), bytes_(allocate<std::byte>(count * size_)) {}

  std::byte* operator[](size_t i) const { return bytes_.get() + i * size_; }
  Arena& arena() { return arena_; }
  bool points_elsewhere() const { return !arena_.blocks().empty(); }
  void clear(size_t first, size_t count = 1) const {
    std::memset((*this)[first], 0, count * size_);
  }

  // An arena's blocks double in size, so this is about a megabyte.
  bool holds_much() const { return arena_.blocks().size() > 8; }

 private:
  size_t size_;
  std::shared_ptr<std::byte[]> bytes_;
  Arena arena_;
};

// For each row and for the end, the number of the piece that it is in.
std::shared_ptr<uint32_t[]> cut_into_pieces(std::span<const RowRange> frames) {
  const size_t rows = frames.size();
  auto pieces = allocate<uint32_t>(rows + 1);
  const std::span numbers(pieces.get(), rows + 1);
  std::ranges::fill(numbers, 0);
  for (const RowRange frame : frames) numbers[frame.begin] = numbers[frame.end] = 1;
  numbers.front() = 0;
  numbers.back() = 1;
  std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
  return pieces;
}

bool is_true(const ColumnData& plain, size_t row) {
  return !plain.is_null(row) && plain.slots<int8_t>()[row] != 0;
}

void aggregate_pieces(const Accumulator& accumulator, std::span<const Column> arguments,
                      const Column& filter, std::span<const uint32_t> piece_of, StateArray& pieces,
                      Task& task) {
  const Column passes = filter ? flatten(filter) : nullptr;
  std::vector<uint32_t> chosen;
  std::vector<std::byte*> states;
  for (size_t first = 0; first < piece_of.size(); first += batch_capacity) {
    task.wants_more();
    const size_t count = std::min(batch_capacity, piece_of.size() - first);
    if (!passes && piece_of[first] == piece_of[first + count - 1]) {
      std::vector<Column> batch;
      for (const Column& argument : arguments) batch.push_back(slice(argument, first, count));
      accumulator.update_one(batch, count, pieces[piece_of[first]], pieces.arena());
      continue;
    }
    chosen.resize(count);
    states.resize(count);
    size_t size = 0;
    for (uint32_t i = 0; i < count; ++i) {
      const size_t row = first + i;
      chosen[size] = i;
      states[size] = pieces[piece_of[row]];
      size += !passes || is_true(*passes, row);
    }
    if (size == 0) continue;
    states.resize(size);
    const Selection rows{passes ? chosen.data() : nullptr, size};
    std::vector<Column> batch;
    for (const Column& argument : arguments) {
      batch.push_back(take(slice(argument, first, count), rows));
    }
    accumulator.update(batch, {states}, pieces.arena());
  }
}

// Merges that wait, so that one call of the accumulator does many of them, one after another.
class MergeQueue {
 public:
  // States that point into arenas are merged at once, so that the arenas' sizes can be watched.
  MergeQueue(const Accumulator& accumulator, bool at_once)
      : accumulator_(accumulator), capacity_(at_once ? 1 : into_.size()) {}

  void add(StateArray& states, size_t i, std::byte* from) {
    into_[size_] = states[i];
    from_[size_] = from;
    if (++size_ == capacity_) run(states.arena());
  }
  void run() { run(arena_); }

 private:
  void run(Arena& arena) {
    accumulator_.merge({{into_.data(), size_}}, {{from_.data(), size_}},
                       capacity_ == 1 ? arena : arena_);
    size_ = 0;
  }

  const Accumulator& accumulator_;
  std::array<std::byte*, 512> into_;
  std::array<std::byte*, 512> from_;
  size_t capacity_;
  size_t size_ = 0;
  Arena arena_;
};

class Slider {
 public:
  Slider(const Accumulator& accumulator, const StateArray& pieces, size_t count, size_t widest,
         Task& task)
      : accumulator_(accumulator),
        pieces_(pieces),
        task_(task),
        merges_(accumulator, pieces.points_elsewhere()),
        room_(widest + 1 + std::min(count, batch_capacity)),
        parts_(accumulator, room_),
        results_(accumulator, std::min(count, batch_capacity)) {
    parts_.clear(0);
    results_.clear(0, std::min(count, batch_capacity));
  }

  // Computes one more result, over these pieces.
  [[gnu::always_inline]] void add(RowRange frame) {
    if (frame.begin < first_ || frame.begin > pivot_ || frame.end < end_) restart(frame);
    for (; end_ < frame.end; ++end_) merges_.add(parts_, base_, pieces_[end_]);

    const size_t result = pending_++;
    if (frame.begin < pivot_) merges_.add(results_, result, parts_[base_ + pivot_ - frame.begin]);
    if (pivot_ < end_) merges_.add(results_, result, parts_[base_]);
    if (pending_ == batch_capacity || results_.holds_much()) flush();
  }

  Column finish() {
    flush();
    return concatenate(finished_);
  }

 private:
  void restart(RowRange frame) {
    if (parts_.holds_much()) {
      flush();
      parts_.arena() = {};
    }
    // Merges that wait still need the old parts.
    base_ += pivot_ - first_ + 1;
    // A frame with all new pieces may be the first of many that only grow, and need no suffixes.
    const bool all_new = frame.begin >= end_;
    first_ = frame.begin;
    end_ = pivot_ = all_new ? frame.begin : frame.end;
    if (base_ + pivot_ - first_ + 1 > room_) {
      merges_.run();
      base_ = 0;
    }
    parts_.clear(base_, pivot_ - first_ + 1);
    for (uint32_t length = 1; length <= pivot_ - first_; ++length) {
      if (length % batch_capacity == 0) task_.wants_more();
      merges_.add(parts_, base_ + length, pieces_[pivot_ - length]);
      if (length > 1) merges_.add(parts_, base_ + length, parts_[base_ + length - 1]);
    }
  }

  void flush() {
    task_.wants_more();
    if (pending_ == 0) return;
    merges_.run();
    std::vector<std::byte*> states(pending_);
    for (size_t i = 0; i < pending_; ++i) states[i] = results_[i];
    finished_.push_back(accumulator_.finish({states}));
    results_.clear(0, std::exchange(pending_, 0));
    results_.arena() = {};
  }

  const Accumulator& accumulator_;
  const StateArray& pieces_;
  Task& task_;
  MergeQueue merges_;
  uint32_t first_ = 0;
  uint32_t pivot_ = 0;
  uint32_t end_ = 0;
  // State `base_` has the pieces from `pivot_` to `end_`. The nth after it has the n before
  // `pivot_`, as far back as `first_`.
  size_t base_ = 0;
  size_t room_;
  StateArray parts_;
  StateArray results_;
  size_t pending_ = 0;  // of the results
  std::vector<Column> finished_;
};

Column ask(const FrameAggregator& aggregator, std::span<const Column> arguments,
           const Column& filter, std::span<const RowRange> frames) {
  if (!filter) return aggregator.over_frames(arguments, frames);
  const Column passes = flatten(filter);
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < frames.size(); ++row) {
    if (is_true(*passes, row)) rows.push_back(row);
  }
  if (rows.empty()) return nullptr;
  const Selection kept{rows.data(), rows.size()};
  std::vector<Column> chosen;
  for (const Column& argument : arguments) chosen.push_back(take(argument, kept));
  return aggregator.over_frames(chosen, frames_among(kept, frames.size(), frames));
}

}  // namespace

Column aggregate_frames(const Accumulator& accumulator, std::span<const Column> arguments,
                        const Column& filter, std::span<const RowRange> frames, Task& task) {
  if (const auto* own = dynamic_cast<const FrameAggregator*>(&accumulator)) {
    if (Column result = ask(*own, arguments, filter, frames)) return result;
  }
  const size_t rows = frames.size();
  const auto piece_of = cut_into_pieces(frames);
  const size_t count = piece_of.get()[rows];
  StateArray pieces(accumulator, count);
  pieces.clear(0, count);
  aggregate_pieces(accumulator, arguments, filter, {piece_of.get(), rows}, pieces, task);

  const auto in_pieces = [&](RowRange frame) {
    return RowRange{piece_of[frame.begin], piece_of[frame.end]};
  };
  uint32_t widest = 0;
  for (const RowRange frame : frames) widest = std::max(widest, in_pieces(frame).size());

  Slider slider(accumulator, pieces, rows, widest, task);
  const auto result_of = allocate<uint32_t>(rows);
  uint32_t results = 0;
  for (uint32_t row = 0; row < rows; ++row) {
    if (row == 0 || frames[row] != frames[row - 1]) {
      slider.add(in_pieces(frames[row]));
      ++results;
    }
    result_of[row] = results - 1;
  }
  return take(slider.finish(), {results == rows ? nullptr : result_of.get(), rows});
}

}  // namespace graft

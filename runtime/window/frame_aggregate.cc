// The rows are cut wherever a frame starts or ends, and each piece is aggregated once. A frame is
// then a run of pieces. It is put together from two states, as in a queue made of two stacks: one
// from its start to a pivot, and one from the pivot to its end. No state has to forget a row, so
// any Accumulator will do, and rows are merged in their order.

#include "graft/runtime/window/frame_aggregate.h"

#include <cstring>
#include <numeric>

namespace graft {
namespace {

// Some states side by side, with what they point to.
class StateArray {
 public:
  StateArray(const Accumulator& accumulator, size_t count)
      : accumulator_(accumulator),
        size_(accumulator.state_size()),
        bytes_(allocate<std::byte>(count * size_)) {}

  std::byte* operator[](size_t i) const { return bytes_.get() + i * size_; }
  Arena& arena() { return arena_; }
  void clear(size_t first, size_t count = 1) const {
    std::memset((*this)[first], 0, count * size_);
  }

  void add(size_t i, std::byte* from) {
    std::byte* into = (*this)[i];
    accumulator_.merge({{&into, 1}}, {{&from, 1}}, arena_);
  }

  // An arena's blocks double in size, so this is about a megabyte.
  bool holds_much() const { return arena_.blocks().size() > 8; }

 private:
  const Accumulator& accumulator_;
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

void aggregate_pieces(const Accumulator& accumulator, std::span<const Column> arguments,
                      const Column& filter, std::span<const uint32_t> piece_of, StateArray& pieces,
                      Task& task) {
  const Column passes = filter ? flatten(filter) : nullptr;
  std::vector<uint32_t> chosen;
  std::vector<std::byte*> states;
  for (size_t first = 0; first < piece_of.size(); first += batch_capacity) {
    task.wants_more();
    const size_t count = std::min(batch_capacity, piece_of.size() - first);
    chosen.clear();
    states.clear();
    for (uint32_t i = 0; i < count; ++i) {
      const size_t row = first + i;
      if (passes && (passes->is_null(row) || !passes->slots<int8_t>()[row])) continue;
      chosen.push_back(i);
      states.push_back(pieces[piece_of[row]]);
    }
    if (chosen.empty()) continue;
    const Selection rows{passes ? chosen.data() : nullptr, chosen.size()};
    std::vector<Column> batch;
    for (const Column& argument : arguments) {
      batch.push_back(take(slice(argument, first, count), rows));
    }
    accumulator.update(batch, {states}, pieces.arena());
  }
}

class Slider {
 public:
  Slider(const Accumulator& accumulator, const StateArray& pieces, size_t count, size_t widest,
         Task& task)
      : accumulator_(accumulator),
        pieces_(pieces),
        task_(task),
        parts_(accumulator, widest + 1),
        results_(accumulator, std::min(count, batch_capacity)) {
    parts_.clear(0);
  }

  // Computes one more result, over these pieces.
  void add(RowRange frame) {
    if (frame.begin < first_ || frame.begin > pivot_ || frame.end < end_) restart(frame);
    for (; end_ < frame.end; ++end_) parts_.add(0, pieces_[end_]);

    const size_t result = pending_.size();
    pending_.push_back(results_[result]);
    results_.clear(result);
    if (frame.begin < pivot_) results_.add(result, parts_[pivot_ - frame.begin]);
    if (pivot_ < end_) results_.add(result, parts_[0]);
    if (pending_.size() == batch_capacity || results_.holds_much()) flush();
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
    // A frame with all new pieces may be the first of many that only grow, and need no suffixes.
    const bool all_new = frame.begin >= end_;
    first_ = frame.begin;
    end_ = pivot_ = all_new ? frame.begin : frame.end;
    parts_.clear(0, pivot_ - first_ + 1);
    for (uint32_t length = 1; length <= pivot_ - first_; ++length) {
      if (length % batch_capacity == 0) task_.wants_more();
      parts_.add(length, pieces_[pivot_ - length]);
      if (length > 1) parts_.add(length, parts_[length - 1]);
    }
  }

  void flush() {
    task_.wants_more();
    if (!pending_.empty()) finished_.push_back(accumulator_.finish({pending_}));
    pending_.clear();
    results_.arena() = {};
  }

  const Accumulator& accumulator_;
  const StateArray& pieces_;
  Task& task_;
  uint32_t first_ = 0;
  uint32_t pivot_ = 0;
  uint32_t end_ = 0;
  // State 0 has the pieces from `pivot_` to `end_`. State n has the n before `pivot_`, as far back
  // as `first_`.
  StateArray parts_;
  StateArray results_;
  std::vector<std::byte*> pending_;
  std::vector<Column> finished_;
};

}  // namespace

Column aggregate_frames(const Accumulator& accumulator, std::span<const Column> arguments,
                        const Column& filter, std::span<const RowRange> frames, Task& task) {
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

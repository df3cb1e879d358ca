#pragma once

#include <absl/container/inlined_vector.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "graft/runtime/interpreter/program.h"
#include "graft/runtime/loops/compiler.h"

namespace graft {

// Compiled code with its inputs for one batch.
struct LoopCall {
  LoopEntry entry;
  const void* const* prepared;
  Selection rows;  // always listed
  absl::InlinedVector<Column, 8> columns{};
  absl::InlinedVector<LoopInput, 8> inputs{};

  size_t operator()(void* const* outputs, Arena& arena, Arena* state_arena = nullptr) const {
    return entry(inputs.data(), prepared, rows.rows, rows.size, outputs, &arena, state_arena);
  }
};

// The compiled side of one loop. Under graft.codegen=auto a loop starts in the interpreter, and is
// compiled once the time that it takes there, projected over its pipeline, would pay for that. One
// worker compiles while the others go on.
class CompiledTier {
 public:
  // `left_out` is the loop's other work, which only the interpreter can do.
  CompiledTier(LoopSpec spec, const Exprs& left_out, const Attributes& input, Context& context);

  // Absent if the interpreter is to run this batch.
  std::optional<LoopCall> prepare(const Batch& batch, Selection rows);

  // Runs the interpreter's version of the loop.
  template <class Work>
  auto interpret(const Task& task, Work work) {
    if (!adaptive_) return work();
    const Stopwatch stopwatch{*this, task};
    return work();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Columns = absl::InlinedVector<Column, 8>;
  enum class Effort : uint8_t { none, look_up, compile };

  struct Stopwatch {
    CompiledTier& tier;
    const Task& task;
    Clock::time_point start = Clock::now();
    ~Stopwatch() { tier.note(task, Clock::now() - start); }
  };
  struct Variant {
    std::vector<InputForm> forms;
    MachineCode code;
    bool suits(const Columns& columns) const;
  };

  void note(const Task& task, Clock::duration time);
  Effort effort() const;
  bool take_turn(std::unique_lock<std::mutex>& lock) const;
  bool lower();
  std::optional<Columns> read_inputs(const Batch& batch, Selection rows);
  const Variant* specialize(const Columns& columns);
  void report(const Exprs& left_out, const Attributes& input);

  LoopSpec spec_;
  Context context_;
  bool eager_;
  bool adaptive_;
  size_t nodes_ = 0;

  std::atomic<bool> given_up_;
  std::atomic<bool> looked_up_ = false;
  std::atomic<int64_t> spent_ = 0;  // nanoseconds in the interpreter
  std::atomic<int64_t> at_stake_ = 0;
  std::atomic<const Variant*> current_ = nullptr;

  std::mutex mutex_;  // for changing what follows, which is settled once there is a variant
  std::unique_ptr<const LoweredLoop> lowered_;
  std::optional<interpreter::Program> computed_inputs_;
  std::deque<Variant> variants_;  // each wider than the last
};

}  // namespace graft

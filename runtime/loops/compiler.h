#pragma once

// What the runtime asks of a code generator. The codegen module provides one as "llvm".

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "graft/algebra/expressions/expr.h"
#include "graft/rules/module.h"
#include "graft/runtime/loops/input_form.h"
#include "graft/runtime/loops/loops.h"

namespace graft {

// What a loop does with each row, and the `outputs` that it takes:
//   select       Keeps it if the one root is true. Room for the rows' numbers, and for their count.
//   project      Computes the roots. For each of them, room for its slots and for its null flags.
//   update       Adds it to its group: the roots are AggregateCalls. The groups, by position.
//   update_one   The same, where the first group is the only one.
GRAFT_ENUM(LoopKind, select, project, update, update_one);

struct LoopSpec {
  // LLVM's time grows faster than a loop's width, so further roots are left to the interpreter.
  static constexpr size_t max_roots = 128;
  bool is_full() const { return roots.size() >= max_roots; }

  LoopKind kind;
  Exprs roots{};                       // deterministic scalars, over InputColumns
  std::vector<Updater::Slot> slots{};  // one for each AggregateCall. Each has a RowCall.
};

// One input column, as compiled code reads it.
struct LoopInput {
  const void* data;
  const uint8_t* nulls;
  const void* dictionary;
  int64_t base;
};

// Returns how many of the rows it has done: all, or those before the first that failed.
// The strings that it computes go to `arena`, and those that aggregates keep to `state_arena`.
using LoopEntry = size_t (*)(const LoopInput* inputs, const void* const* prepared,
                             const uint32_t* rows, size_t count, void* const* outputs, Arena* arena,
                             Arena* state_arena);
// The code is freed with the last of these.
using MachineCode = std::shared_ptr<const LoopEntry>;

// A loop that waits to be compiled for the forms of its inputs.
class LoweredLoop {
 public:
  virtual ~LoweredLoop() = default;

  // What the loop reads: InputColumns, by row, and expressions that have no lowering, by position
  // among the chosen rows.
  virtual const Exprs& inputs() const = 0;
  // The prepared constants that could not be compiled in.
  virtual std::span<const void* const> prepared() const = 0;

  // Null unless the process has this code already.
  virtual MachineCode find(const std::vector<InputForm>& forms) const = 0;
  virtual MachineCode compile(const std::vector<InputForm>& forms) const = 0;
  // The code, for people.
  virtual std::string listing(const std::vector<InputForm>& forms) const = 0;
};

class LoopCompiler : public Extension {
 public:
  static constexpr auto category = "compiler";

  virtual std::unique_ptr<const LoweredLoop> lower(const LoopSpec& spec,
                                                   Context& context) const = 0;
};

}  // namespace graft

#pragma once

// How the engine sees functions. kernel.h and accumulator.h derive all of it from plain C++.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graft/algebra/data/column.h"
#include "graft/algebra/expressions/expr.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/rules/module.h"
#include "graft/trees/context.h"

namespace graft {

struct Signature {
  std::vector<DataType> parameters;  // one for each argument, which is cast to it
  DataType result;
  bool strict = true;       // NULL if any argument is NULL. Means nothing for an aggregate.
  bool gives_null = false;  // may be NULL even if no argument is
  bool never_null = false;  // whatever the arguments are
  bool can_fail = true;
  bool deterministic = true;
};

class Function : public Extension {
 public:
  static constexpr auto category = "function";

  // Sees the arguments' types, and the values of those that are Literals. Throws if they do not
  // suit. Given arguments of the types that it asked for, it answers the same again.
  virtual Signature resolve(std::span<const Expr> arguments) const = 0;
};

// One use of a function, about to run.
struct Binding {
  std::span<const Expr> arguments;  // for their types, and the values of Literals
  DataType result;
  const Settings& settings;
};

enum class Status : uint8_t { ok, null, failed };

// How compiled code runs a function on one row, none of whose arguments is NULL. Each of
// `arguments` and `result` points at a scalar slot; for an accumulator, `result` is the group's
// state. Long strings go in the arena. After `failed`, the interpreter runs the batch to raise the
// error, so a failure leaves `result` as it was.
struct RowCall {
  using Entry = Status (*)(const void* prepared, Arena* arena, void* result,
                           const void* const* arguments);

  Entry entry = nullptr;  // an exported symbol, which the JIT inlines if its module has bitcode
  const void* prepared = nullptr;  // lives as long as the Kernel or Accumulator
  size_t plain_size = 0;  // of `*prepared`, if it holds no pointer and so may be copied into code
};

// A scalar function with its constant arguments prepared. Threads share it.
class Kernel {
 public:
  virtual ~Kernel() = default;
  // The arguments have `rows` rows each, in any encoding. Raises nothing for a NULL slot or an
  // unused dictionary entry.
  virtual Column run(std::span<const Column> arguments, size_t rows) const = 0;
  // Only a strict function on scalars can have one.
  virtual std::optional<RowCall> row_call() const { return std::nullopt; }
};

class ScalarFunction : public Function {
 public:
  virtual std::shared_ptr<const Kernel> bind(const Binding& binding) const = 0;
};

// Where one aggregate keeps its state for each of some rows or groups: at `groups[i] + offset`.
struct States {
  std::span<std::byte* const> groups;
  size_t offset = 0;

  std::byte* operator[](size_t i) const { return groups[i] + offset; }
  size_t size() const { return groups.size(); }
};

// An aggregate function, ready to run. Threads share it. A state starts as zeros, is aligned to 8,
// may be moved with memcpy, and is never destroyed: what it points to lives in arenas that outlive
// it.
class Accumulator {
 public:
  virtual ~Accumulator() = default;
  // A multiple of 8.
  virtual size_t state_size() const = 0;
  // Adds row i of the arguments to states[i]. A group may come up many times.
  virtual void update(std::span<const Column> arguments, States states, Arena& arena) const = 0;
  // Adds every row to one state.
  virtual void update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                          Arena& arena) const = 0;
  // Adds from[i] to into[i].
  virtual void merge(States into, States from, Arena& arena) const = 0;
  // The result owns its strings.
  virtual Column finish(States states) const = 0;

  // A state as bytes that hold no pointer, and back into a fresh state.
  virtual void save(const std::byte* state, std::string& out) const = 0;
  virtual void load(std::string_view saved, std::byte* state, Arena& arena) const = 0;

  // Only an aggregate of scalars that ignores rows with a NULL argument can have one. It never
  // fails: an overflow is noted in the state, and finish() raises it.
  virtual std::optional<RowCall> row_call() const { return std::nullopt; }
};

class AggregateFunction : public Function {
 public:
  virtual std::shared_ptr<const Accumulator> bind(const Binding& binding) const = 0;
};

// The kernel of a Call or of a node with ExprFacts::function, and the accumulator of an
// AggregateCall.
std::shared_ptr<const Kernel> bind_kernel(const Expr& expr, Context& context);
std::shared_ptr<const Accumulator> bind_accumulator(const Expr& aggregate_call, Context& context);

}  // namespace graft

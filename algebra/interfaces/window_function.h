#pragma once

// Functions that need OVER. An aggregate function works there too, with no more code.

#include <functional>
#include <span>

#include "graft/algebra/interfaces/arguments.h"
#include "graft/algebra/interfaces/function.h"

namespace graft {

// The rows from `begin` up to, and without, `end`.
struct RowRange {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
  bool operator==(const RowRange&) const = default;
};

// One or more whole partitions, one after another, each in the window's order.
struct WindowRows {
  std::span<const RowRange> partitions;
  std::span<const RowRange> peers;     // for each row, those that tie with it
  std::span<const RowRange> frames{};  // for each row, if the function `reads_frame`
  bool ignore_nulls = false;           // the call says IGNORE NULLS

  size_t size() const { return peers.size(); }
};

class WindowFunction : public Function {
 public:
  struct Traits {
    bool needs_order = true;
    bool reads_frame = false;
    bool can_ignore_nulls = false;
  };

  virtual Traits traits() const = 0;
  // A value for each row, on any thread. The arguments have a row for each too, in any encoding.
  virtual Column run(const WindowRows& rows, std::span<const Column> arguments) const = 0;
};

using RunWindowFunction = std::function<Column(const WindowRows&, std::span<const Column>)>;

// `resolve` sees constant arguments as Literals.
void define_window(Module& module, std::string_view name, Resolve resolve,
                   WindowFunction::Traits traits, RunWindowFunction run);

}  // namespace graft

#include "graft/codegen/lowering/lowering.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/algebra/expressions/aggregate_steps.h"
#include "graft/codegen/lowering/rules.h"
#include "graft/rules/registry.h"

namespace graft::codegen {
namespace {

// Lowering and emitting recurse, and LLVM's time grows faster than the code. What lies past these
// limits is left to the interpreter, which has none.
constexpr size_t max_depth = 64;
constexpr size_t max_nodes = 1000;

bool is_on_scalars(const Expr& expr) {
  return std::ranges::none_of(expr.children(),
                              [](const Expr& child) { return type_of(child).is_nested(); });
}

// Counts nodes, up to just past the limit. An IN list of literals becomes one call, so it is free.
size_t weight(const Expr& expr) {
  const auto is_literal = [](const Expr& candidate) { return candidate.is(Literal); };
  size_t nodes = 0;
  size_t listed = 0;
  walk(expr, [&](const Tree& node) {
    const auto* in = node.as(In);
    if (in && std::ranges::all_of(in->candidates, is_literal)) listed += in->candidates.size();
    if (listed > 0 && node.is(Literal)) {
      --listed;
      return Next::descend;
    }
    return ++nodes > max_nodes ? Next::stop : Next::descend;
  });
  return nodes;
}

class Builder final : public CodeBuilder {
 public:
  explicit Builder(Context& context)
      : context_(&context), phase_(context.get<const Registry>().require_phase(phases::codegen)) {
    context_.provide<CodeBuilder>(*this);
  }

  Lowering build(const LoopSpec& spec) && {
    const Routine body = body_of(spec);
    result_.routine = ForEachRow(inputs_, body);
    return std::move(result_);
  }

  Code lower(const Expr& expr) override {
    if (const auto known = lowered_.find(expr); known != lowered_.end()) return known->second;
    Code code;
    if (depth_ < max_depth && is_on_scalars(expr) && (depth_ > 0 || fits(expr))) {
      ++depth_;
      code = phase_->first<Code>(expr, context_);
      --depth_;
    }
    return lowered_[expr] = code ? code : input(expr);
  }

  Code apply(std::shared_ptr<const Kernel> kernel, Codes arguments, DataType result) override {
    const auto call = kernel->row_call();
    if (!call) throw internal_error("A lowering rule applies a kernel that has no RowCall.");
    result_.kernels.push_back(std::move(kernel));
    return Apply(callee(*call), std::move(arguments), result);
  }

 private:
  Routine body_of(const LoopSpec& spec) {
    if (spec.kind == LoopKind::select) return keep(spec.roots[0]);
    if (spec.kind == LoopKind::project) {
      Codes values;
      for (const Expr& root : spec.roots) values.push_back(lower(root));
      return Store(std::move(values));
    }
    Routines steps;
    for (size_t i = 0; i < spec.roots.size(); ++i) {
      steps.push_back(accumulate(*spec.roots[i].as(AggregateCall), spec.slots[i]));
    }
    return Update(std::move(steps), spec.kind == LoopKind::update_one);
  }

  // Unlike AND, a filter stops at a conjunct that is NULL.
  Routine keep(const Expr& condition) {
    if (weight(condition) > max_nodes) return Keep(code::Is(input(condition), true));
    Flag dropped = code::Fixed(false);
    for (const Expr& conjunct : conjuncts(condition)) {
      dropped = dropped | ~code::Is(lower_unless(dropped, conjunct, context_), true);
    }
    return Keep(~dropped);
  }

  // A row with a NULL argument is left out, so FILTER makes the arguments NULL.
  Routine accumulate(const AggregateCallNode& call, const Updater::Slot& slot) {
    Codes arguments;
    Exprs read = call.arguments.empty() ? Exprs{Literal(true)} : call.arguments;
    // After saved states, the arguments only stand for their types.
    if (merges_states(call)) read.resize(1);
    for (const Expr& argument : read) {
      Code value = lower(argument);
      if (call.filter) {
        value = code::If(code::Is(lower(call.filter), true), value, code::null(type_of(argument)));
      }
      arguments.push_back(std::move(value));
    }
    return Accumulate(callee(*slot.accumulator->row_call()), std::move(arguments), slot.offset,
                      slot.accumulator->state_size());
  }

  bool fits(const Expr& root) {
    const size_t nodes = weight(root);
    if (nodes_ + nodes > max_nodes) return false;
    nodes_ += nodes;
    return true;
  }

  Code input(const Expr& expr) {
    result_.inputs.push_back(expr);
    const auto index = static_cast<uint32_t>(inputs_.size());
    return inputs_.emplace_back(Input(index, type_of(expr), !expr.is(InputColumn)));
  }

  Callee callee(const RowCall& call) {
    if (!call.prepared) return {call.entry};
    if (call.plain_size != 0) {
      return {call.entry, std::string(static_cast<const char*>(call.prepared), call.plain_size)};
    }
    result_.prepared.push_back(call.prepared);
    return {call.entry, {}, static_cast<uint32_t>(result_.prepared.size() - 1)};
  }

  Context context_;
  std::shared_ptr<const Phase> phase_;
  absl::flat_hash_map<Expr, Code> lowered_;
  size_t depth_ = 0;
  size_t nodes_ = 0;
  Codes inputs_;
  Lowering result_;
};

}  // namespace

Lowering lower_loop(const LoopSpec& spec, Context& context) { return Builder(context).build(spec); }

}  // namespace graft::codegen

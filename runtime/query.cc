#include "graft/runtime/query.h"

#include <fmt/format.h>

#include <utility>

#include "graft/algebra/data/stack_room.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/rules/registry.h"
#include "graft/runtime/aggregate/group_join.h"
#include "graft/runtime/join/join_filter.h"
#include "graft/runtime/loops/loop_report.h"
#include "graft/runtime/operators/kept_rows.h"
#include "graft/runtime/operators/ordered_batches.h"
#include "graft/runtime/operators/scan_filters.h"
#include "graft/runtime/profile.h"
#include "graft/runtime/scheduler.h"
#include "graft/trees/error.h"

namespace graft {
namespace {

constexpr size_t most_stacked_operators = 50'000;
// Between two that see to the stack.
constexpr size_t operators_in_a_row = 16;

// Operators call those below them, and rows come back up through calls too.
Operator with_room_both_ways(Operator prepared) {
  const auto destroy = [](const Operator* inner) { with_stack_room([&] { delete inner; }); };
  return
      [inner = std::shared_ptr<Operator>(new Operator(std::move(prepared)), destroy)](Sink sink) {
        with_stack_room([&] {
          (*inner)([&](Task& task, const Batch& batch, Selection rows) {
            with_stack_room([&] { sink(task, batch, rows); });
          });
        });
      };
}

}  // namespace

class QueryRun::State final : public Execution {
 public:
  State(const Physical& plan, Context& context, Resources resources)
      : context_(&context),
        scheduler_(std::move(resources), context.find<JobProgress>(),
                   context.find<MorselsInFlight>()),
        phase_(context.get<const Registry>().require_phase(phases::execution)) {
    context_.provide<Execution>(*this);
    context_.provide(join_filters_);
    context_.provide(scan_filters_);
    context_.provide(kept_rows_);
    context_.provide(group_joins_);
    const MemoryBudget::Use budget(scheduler_.resources().memory);
    root_ = prepare(plan);
  }

  void run(Sink sink) {
    const MemoryBudget::Use budget(scheduler_.resources().memory);
    std::exchange(root_, {})(sink);
  }

  Operator prepare(const Physical& plan) override {
    if (++depth_ > most_stacked_operators) {
      throw Error("PLAN_TOO_DEEP",
                  fmt::format("The query stacks more than {} operators.", most_stacked_operators));
    }
    auto* report = context_.find<LoopReport>();
    const Physical parent = report ? std::exchange(report->preparing, plan) : Physical();
    const auto make = [&] { return phase_->first<Operator>(plan, context_); };
    const auto ask = [&] {
      return with_stack_room([&] { return scan_filters_.prepare(plan, *this, make); });
    };
    auto prepared = profile_ ? profile_->measured(plan, ask) : ask();
    if (report) report->preparing = parent;
    if (!prepared) {
      throw internal_error(
          fmt::format("No rule in the execution phase runs {}.", plan.kind().name));
    }
    return depth_-- % operators_in_a_row == 0 ? with_room_both_ways(std::move(prepared)) : prepared;
  }
  size_t workers() const override { return scheduler_.resources().workers.size(); }
  void for_each_morsel(size_t count, absl::FunctionRef<void(Task&, size_t)> work) override {
    if (!profile_) return scheduler_.run(count, work);
    Profile::share_out(work, [&](Profile::Work measured) { scheduler_.run(count, measured); });
  }

 private:
  Context context_;
  Profile* profile_ = context_.find<Profile>();
  Scheduler scheduler_;
  std::shared_ptr<const Phase> phase_;
  JoinFilters join_filters_;
  ScanFilters scan_filters_;
  KeptRows kept_rows_;
  GroupJoins group_joins_;
  size_t depth_ = 0;
  Operator root_;
};

QueryRun::QueryRun(const Physical& plan, Context& context, Resources resources)
    : state_(std::make_unique<State>(plan, context, std::move(resources))) {}

QueryRun::~QueryRun() = default;

void QueryRun::run(Sink sink) { state_->run(sink); }

std::vector<Batch> QueryRun::collect() {
  OrderedBatches result(*state_);
  run([&](Task& task, const Batch& batch, Selection rows) { result.add(task, batch, rows); });
  return result.finish();
}

Execution& QueryRun::execution() { return *state_; }

}  // namespace graft

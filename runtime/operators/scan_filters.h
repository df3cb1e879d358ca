#pragma once

#include <memory>
#include <vector>

#include "graft/algebra/interfaces/operator.h"
#include "graft/algebra/interfaces/running_filters.h"

namespace graft {

// Carries running filters from the operators that make them down to scans, while a query is
// prepared.
class ScanFilters {
 public:
  struct Offer {
    ColumnId column;
    // Asked once the scan starts. Null if there is nothing for it after all.
    std::function<std::shared_ptr<const RunningFilter>()> filter;
    // The planner has placed no operator for it, so it is also applied below the joins on its way.
    bool spares_joins = false;
  };
  using Offers = std::vector<Offer>;

  // Each node is prepared through this.
  Operator prepare(const Physical& plan, Execution& execution, absl::FunctionRef<Operator()> make);

  // From the node that is being prepared, about its one input, before it prepares that.
  void offer(Offer offer) { path_.back().own.push_back(std::move(offer)); }
  // Those that have reached the node that is being prepared.
  const Offers& arrived() const { return path_.back().arrived; }

 private:
  struct Step {
    Physical node;
    Offers arrived;
    Offers own{};
  };

  std::vector<Step> path_;
};

// Gives a request the filters that have reached its scan, and those of their plain conditions that
// the relation accepts.
void add_running_filters(const ScanExecNode& scan, const ScanFilters::Offers& offers,
                         ScanRequest& request);

}  // namespace graft

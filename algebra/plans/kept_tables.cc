#include "graft/algebra/plans/kept_tables.h"

namespace graft {

GRAFT_BEHAVIOUR(Keep) {
  facts.resolved = node->ids.size() == node->definitions.size();
  for (const Plan& definition : node->definitions) facts.needs |= output_ids(definition);
  facts.output = output_of(node->body);
  facts.max_rows = node->body.facts().max_rows;
  facts.passes.back() = output_ids(node->body);
  facts.estimate_rows = [](std::span<const double> rows) { return rows.back(); };
}

// Planning has no sight of the definition from here.
GRAFT_BEHAVIOUR(Kept) {
  facts.output = node->output;
  facts.estimate_rows = [](auto) { return 10'000.0; };
}

GRAFT_BEHAVIOUR(KeepExec) { facts.output = output_of(node->body); }
GRAFT_BEHAVIOUR(KeptExec) { facts.output = node->output; }

}  // namespace graft

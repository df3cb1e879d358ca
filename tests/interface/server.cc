#include "graft/tests/interface/server.h"

#include <absl/container/flat_hash_set.h>

#include "graft/algebra/data/narrowing.h"
#include "graft/algebra/interfaces/simple_source.h"
#include "graft/algebra/plans/renumber.h"

namespace graft {
namespace {

class Batches final : public Scanner {
 public:
  explicit Batches(std::vector<Batch> batches) : batches_(std::move(batches)) {}
  size_t partitions() const override { return batches_.size(); }
  void read(size_t partition, Emit emit) const override { emit(batches_[partition]); }

 private:
  std::vector<Batch> batches_;
};

Session& inner_session() {
  static Session session({.threads = 1});
  return session;
}

Result run_inside(const Plan& plan) {
  const Job job = inner_session().start();
  return QueryPlans(job, Stage::optimized, with_fresh_ids(plan, job.context())).collect();
}

}  // namespace

const char* const awkward_rows = R"(
  SELECT id,
    nullif(int(id % 7), 3) AS n,
    get(array(1.5D, double('NaN'), -0.0D, NULL, 0.0D, -2D, double('inf'), 1e-3), int(id % 8)) AS x,
    get(array('apple', 'Apple', 'a_p%', '', NULL, 'żółw', 'apple ', 'it\'s', 'b'), int(id % 9)) AS s,
    nullif(id % 3, 2) = 0 AS b,
    date_add(DATE '1969-12-25', int(id % 20)) AS d,
    cast(id / 8 AS DECIMAL(6, 2)) AS m,
    CASE id % 5 WHEN 0 THEN NULL
      WHEN 1 THEN named_struct('a', NULL, 'b', NULL, 'c', NULL)
      ELSE named_struct('a', string(id), 'b', int(id), 'c', named_struct('p', id * 2, 'q', -id)) END AS r,
    CASE WHEN id % 4 > 0 THEN slice(array(named_struct('u', id, 'v', 'x' || id, 'w', array(id)), NULL,
      named_struct('u', -id, 'v', NULL, 'w', NULL)), 1, int(id % 7 % 4)) END AS l,
    CASE WHEN id % 6 > 0 THEN map('k', named_struct('y', id, 'z', id + 1), 'j', NULL) END AS e
  FROM range(60))";

Server::Server(std::string_view query) : data_(inner_session().sql(query)) {}

ColumnStatistics Server::statistics(uint32_t column) const {
  absl::flat_hash_set<Value> values;
  for (const Batch& batch : data_.batches) {
    for (size_t i = 0; i < batch.size; ++i) values.insert(value_at(batch.columns[column], i));
  }
  return {.distinct = values.size()};
}

std::unique_ptr<Scanner> Server::scan(const ScanRequest& request) const {
  const Expr condition(misread(conjunction(request.filters)));
  const auto& evaluator = request.context.get<const Evaluator>();
  std::vector<Batch> batches;
  for (const Batch& all : data_.batches) {
    const auto kept = evaluator.select(condition, all, request.context).value_or(Ordinals());
    Batch& batch = batches.emplace_back(Batch{.size = kept.size()});
    for (size_t i = 0; i < request.columns.size(); ++i) {
      const Column column = take(all.columns[request.columns[i]], {kept.data(), kept.size()});
      batch.columns.push_back(prunes ? narrowed(column, request.types.at(i)) : column);
    }
    spoil(request, batch);
  }
  return std::make_unique<Batches>(std::move(batches));
}

std::shared_ptr<const Relation> Server::take_over(const Plan& plan, Context& /*context*/) const {
  const auto is_own = [&](const auto& scan) { return scan->relation.relation.get() == this; };
  if (!std::ranges::all_of(collect(plan, Scan), is_own) || !accepts(plan)) return nullptr;
  const auto plain = std::make_shared<Server>(*this);
  plain->accepts = nullptr;
  plain->misread = std::identity();
  const Plan local(misread(plan.transform(GRAFT_CASES {
    GRAFT_CASE((scan), scan = Scan.where()) {
      return scan.with(Scan.relation = RelationRef{"inside", plain});
    };
  })));
  const auto read = [local](RowWriter& rows) {
    for (const auto& row : run_inside(local).rows()) {
      for (const Value& cell : row) rows.put(cell);
      if (!rows.end_row()) return;
    }
  };
  return relation_of(to_schema(output_of(local)), read, fmt::format("runs {}", plan.kind().name));
}

}  // namespace graft

// The source `mock`: another table's rows, behind made-up statistics. It shows what the planner
// does with large tables, or with a database, on a few rows. docs/check.md lists its options.

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/catalog.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/rules/registry.h"
#include "graft/runtime/query.h"

namespace graft::mock {
namespace {

using Table = std::shared_ptr<const Relation>;

class BatchScanner final : public Scanner {
 public:
  BatchScanner(std::vector<Batch> batches, Ordinals columns)
      : batches_(std::move(batches)), columns_(std::move(columns)) {}

  size_t partitions() const override { return batches_.size(); }
  void read(size_t partition, Emit emit) const override {
    Batch batch = batches_[partition];
    batch.columns.clear();
    for (const uint32_t column : columns_) {
      batch.columns.push_back(batches_[partition].columns[column]);
    }
    emit(batch);
  }

 private:
  std::vector<Batch> batches_;
  Ordinals columns_;
};

// A part of a query, which runs apart from the rest as it would in a database.
class TakenQuery final : public Relation {
 public:
  explicit TakenQuery(Plan plan) : plan_(std::move(plan)), schema_(to_schema(output_of(plan_))) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    const auto planning = request.context.get<const Registry>().require_phase(phases::planning);
    const Physical physical(planning->run(plan_, request.context));
    WorkerPool worker(1);
    const auto memory = std::make_shared<MemoryBudget>(MemoryBudget::unlimited);
    QueryRun run(physical, request.context, {worker, memory});
    return std::make_unique<BatchScanner>(run.collect(), request.columns);
  }

 private:
  Plan plan_;
  Schema schema_;
};

struct Claims {
  std::optional<int64_t> rows;
  std::optional<int64_t> seed;
  bool takes_over;
};

class MockTable final : public Relation {
 public:
  MockTable(Table table, Claims claims) : table_(std::move(table)), claims_(claims) {}

  const Schema& schema() const override { return table_->schema(); }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return table_->scan(request);
  }
  FilterSupport supports(const Expr& filter) const override { return table_->supports(filter); }
  bool prunes_fields() const override { return table_->prunes_fields(); }
  std::vector<Ordinals> keys() const override { return table_->keys(); }

  std::optional<double> estimated_rows() const override { return claims_.rows; }
  ColumnStatistics statistics(uint32_t column) const override {
    if (!claims_.rows || !claims_.seed) return {};
    std::mt19937_64 random(*claims_.seed + column);
    const auto pick = [&](const std::array<double, 4>& choices) { return choices[random() % 4]; };
    const auto rows = static_cast<double>(*claims_.rows);
    ColumnStatistics claimed{.distinct = std::ceil(std::pow(rows, pick({0.1, 0.3, 0.6, 1}))),
                             .nulls = std::floor(rows * pick({0, 0, 0.1, 0.9}))};
    if (const DataType type = schema()[column].type; type.is_integral()) {
      const auto least = static_cast<int>(pick({-100, 0, 1, 2}));
      claimed.min = Value::of_integer(type, least);
      claimed.max = Value::of_integer(type, least + static_cast<int>(pick({0, 1, 10, 120})));
    }
    return claimed;
  }

  bool takes_over() const override { return claims_.takes_over; }
  Table take_over(const Plan& plan, Context& /*context*/) const override {
    const bool is_known = walk(plan, [](const Tree& node) {
      if (!Plan::holds(node)) return Next::skip_children;
      if (const auto* scan = node.as(Scan)) return taker_of(*scan) ? Next::descend : Next::stop;
      const bool known = node.is(Project) || node.is(Filter) || node.is(Aggregate) ||
                         node.is(Join) || node.is(Sort) || node.is(Limit);
      return known ? Next::descend : Next::stop;
    });
    if (!is_known || !deterministic(plan)) return nullptr;
    return std::make_shared<TakenQuery>(plan.transform(GRAFT_CASES {
      GRAFT_CASE((scan), scan = Scan.where()) {
        return scan.with(Scan.relation = RelationRef{scan->relation.name, taker_of(*scan)->table_});
      };
    }));
  }

 private:
  static const MockTable* taker_of(const ScanNode& scan) {
    const auto* table = dynamic_cast<const MockTable*>(scan.relation.relation.get());
    return table && table->takes_over() ? table : nullptr;
  }

  Table table_;
  Claims claims_;
};

class MockSource final : public DataSource {
 public:
  Table open(const Options& options, const Schema& schema, Context& context) const override {
    constexpr std::array<std::string_view, 4> known{"table", "rows", "seed", "takeOver"};
    options.allow_only(known, "mock");
    const auto entry = context.get<const Catalog>().find({options.required("table", "mock")});
    if (!entry || !entry->relation) throw options.invalid("table", "the name of a table");
    if (!schema.empty() && schema != entry->relation->schema()) {
      throw options.invalid("table", "a table with the given columns");
    }
    const Claims claims{options.integer("rows"), options.integer("seed"),
                        options.flag("takeOver", false)};
    if (claims.rows.value_or(0) < 0) throw options.invalid("rows", "a number of rows");
    return std::make_shared<MockTable>(entry->relation, claims);
  }
};

}  // namespace
}  // namespace graft::mock

GRAFT_PLUGIN(module) { module.provide("mock", std::make_shared<graft::mock::MockSource>()); }

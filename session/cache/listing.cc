// `SELECT * FROM caches()`: a row for each column of each cache.

#include <absl/strings/str_join.h>

#include "graft/algebra/data/column_builder.h"
#include "graft/session/cache/caching.h"
#include "graft/session/state.h"

namespace graft::cache {
namespace {

using Row = std::vector<Value>;

Value count(size_t number) { return static_cast<int64_t>(number); }

void add_rows(const CachedPlan& cache, std::vector<Row>& rows) {
  CacheUsage usage = cache.usage();
  if (usage.columns.empty()) {
    for (const Field& field : cache.schema()) usage.columns.push_back({field.name});
  }
  for (const ColumnUsage& column : usage.columns) {
    rows.push_back({cache.definition().name, column.name,
                    absl::StrJoin(column.encodings, ", ", absl::PairFormatter(": ")),
                    count(column.bytes), count(usage.rows), count(usage.partitions_in_memory),
                    count(usage.partitions_evicted), usage.pinned});
  }
}

class Listed final : public Scanner {
 public:
  explicit Listed(Batch rows) : rows_(std::move(rows)) {}

  size_t partitions() const override { return (rows_.size + batch_capacity - 1) / batch_capacity; }
  void read(size_t partition, Emit emit) const override {
    const size_t first = partition * batch_capacity;
    Batch batch{.size = std::min(batch_capacity, rows_.size - first)};
    for (const Column& column : rows_.columns) {
      batch.columns.push_back(slice(column, first, batch.size));
    }
    emit(batch);
  }

 private:
  Batch rows_;
};

class Listing final : public Relation {
 public:
  const Schema& schema() const override { return schema_; }

  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    std::vector<Row> rows;
    if (const auto list = request.context.get<const Caches>().list()) {
      for (const Cache& cache : list->all) add_rows(*cache, rows);
    }
    Batch batch{.size = rows.size()};
    for (const uint32_t column : request.columns) {
      ColumnBuilder values(schema_[column].type);
      for (const Row& row : rows) values.append(row[column]);
      batch.columns.push_back(values.finish());
    }
    return std::make_unique<Listed>(std::move(batch));
  }

 private:
  Schema schema_{{"cache", TypeId::string, false},
                 {"column", TypeId::string, false},
                 {"encodings", TypeId::string, false},
                 {"bytes", TypeId::bigint, false},
                 {"rows", TypeId::bigint, false},
                 {"partitions_in_memory", TypeId::bigint, false},
                 {"partitions_evicted", TypeId::bigint, false},
                 {"pinned", TypeId::boolean, false}};
};

class ListCaches final : public TableFunction {
 public:
  std::shared_ptr<const Relation> open(std::span<const Value> arguments) const override {
    if (arguments.empty()) return std::make_shared<Listing>();
    throw Error("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`caches` takes no arguments.");
  }
};

}  // namespace

void add_listing(Module& module) { module.provide("caches", std::make_shared<ListCaches>()); }

}  // namespace graft::cache

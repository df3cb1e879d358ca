// A key-value store as a source. It keeps its keys in order, so it can answer limits, the top rows
// by key, and count(*) without a scan. It can be written too.
//
//   CREATE TABLE t USING shelf OPTIONS (name 'words') AS SELECT 1L AS key, 'one' AS value;
//   EXPLAIN SELECT * FROM t ORDER BY key DESC LIMIT 3;

#include <map>
#include <mutex>
#include <ranges>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/simple_source.h"
#include "graft/rules/first_value.h"

using namespace graft;

namespace {

using Entries = std::map<int64_t, std::optional<std::string>>;
const Schema columns{{"key", TypeId::bigint, false}, {"value", TypeId::string}};
constexpr uint32_t key_column = 0;

// A reader keeps the entries that it began with, and a write replaces them in one step.
class Store {
 public:
  std::shared_ptr<const Entries> entries() const {
    const std::scoped_lock lock(mutex_);
    return entries_;
  }
  void update(absl::FunctionRef<Entries(const Entries&)> change) {
    const std::scoped_lock lock(mutex_);
    entries_ = std::make_shared<const Entries>(change(*entries_));
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Entries> entries_ = std::make_shared<const Entries>();
};

void write_rows(auto&& entries, const Ordinals& wanted, RowWriter& rows) {
  for (const auto& [key, value] : entries) {
    for (const uint32_t column : wanted) column == key_column ? rows.put(key) : rows.put(value);
    if (!rows.end_row()) return;
  }
}

class Shelf final : public PrunedScan {
 public:
  explicit Shelf(std::shared_ptr<const Store> store)
      : PrunedScan(columns), store(std::move(store)) {}

  void read(const ScanPart& /*part*/, const Ordinals& wanted, RowWriter& rows) const override {
    write_rows(*store->entries(), wanted, rows);
  }
  std::optional<double> estimated_rows() const override { return store->entries()->size(); }
  bool takes_over() const override { return true; }
  std::shared_ptr<const Relation> take_over(const Plan& plan, Context& context) const override;

  const std::shared_ptr<const Store> store;
};

using Answer = std::shared_ptr<const Relation>;

// Only plans whose first leaf is a Shelf are asked about.
auto store_of(const Ref<ScanKind>& scan) {
  return static_cast<const Shelf&>(*scan->relation.relation).store;
}

bool is_key(const Expr& column, const Ref<ScanKind>& scan) {
  return !scan->ordinals.empty() && scan->ordinals[0] == key_column && column == scan->output[0];
}

// The work is in the lambda: planning may ask, and then choose another way.
Answer first_rows(const Ref<ScanKind>& scan, uint64_t count, bool ascending) {
  const auto read = [=](RowWriter& rows) {
    const auto entries = store_of(scan)->entries();
    const auto first = std::views::take(std::min<uint64_t>(count, entries->size()));
    ascending ? write_rows(*entries | first, scan->ordinals, rows)
              : write_rows(*entries | std::views::reverse | first, scan->ordinals, rows);
  };
  return relation_of(to_schema(scan->output), read,
                     fmt::format("the {} {} keys", ascending ? "first" : "last", count));
}

GRAFT_RULE_TO(AnswerFromShelf, Answer) {
  GRAFT_CASE((count, scan), Limit(count, 0, scan = Scan.where()), when(count)) {
    return first_rows(scan, *count, true);
  };
  GRAFT_CASE((count, column, ascending, scan),
             Limit(count, 0, Sort(list(SortOrder(column, ascending, _)), scan = Scan.where())),
             when(count && is_key(column, scan))) {
    return first_rows(scan, *count, ascending);
  };
  GRAFT_CASE(
      (scan),
      Aggregate(Exprs(), list(Alias(AggregateCall("count", list(Literal(1)), false, Expr()), _, _)),
                scan = Scan.where())) {
    const auto read = [=](RowWriter& rows) { rows.add(store_of(scan)->entries()->size()); };
    return relation_of({{"count", TypeId::bigint}}, read, "its size");
  };
}

Answer Shelf::take_over(const Plan& plan, Context& context) const {
  static const Rule cases = AnswerFromShelf();
  return first_value<Answer>(cases, plan, context);
}

// Gathers the rows out of sight, so a write that fails changes nothing.
class ShelfWriter final : public Writer {
 public:
  ShelfWriter(std::shared_ptr<Store> store, const WriteRequest& request)
      : store_(std::move(store)), mode_(request.mode), parts_(request.parts) {}

  void write(size_t part, const Batch& batch) override {
    for (size_t row = 0; row < batch.size; ++row) {
      const Value key = value_at(batch.columns[0], row);
      const Value value = value_at(batch.columns[1], row);
      if (key.is_null()) throw Error("NOT_NULL_ASSERT_VIOLATION", "A shelf's key cannot be NULL.");
      parts_[part].emplace_back(key.integer(),
                                value.is_null() ? std::nullopt : std::optional(value.bytes()));
    }
  }

  void commit() override {
    store_->update([&](const Entries& old) {
      if (!old.empty() && mode_ == SaveMode::ignore) return old;
      if (!old.empty() && mode_ == SaveMode::error_if_exists) {
        throw Error("TABLE_OR_VIEW_ALREADY_EXISTS", "The shelf has entries already.");
      }
      Entries entries = mode_ == SaveMode::append ? old : Entries();
      for (const auto& entry : parts_ | std::views::join) {
        if (entries.insert(entry).second) continue;
        throw Error("DUPLICATE_KEY",
                    fmt::format("The shelf would have the key {} twice.", entry.first));
      }
      return entries;
    });
  }

 private:
  std::shared_ptr<Store> store_;
  SaveMode mode_;
  std::vector<std::vector<Entries::value_type>> parts_;
};

class ShelfSource final : public DataSource {
 public:
  Answer open(const Options& options, const Schema& schema, Context& /*context*/) const override {
    if (!schema.empty()) check_columns(schema);
    return std::make_shared<Shelf>(store_for(options));
  }

  std::unique_ptr<Writer> write(const WriteRequest& request, Context& /*context*/) const override {
    check_columns(request.schema);
    if (!request.partition_by.empty()) {
      throw Error("UNSUPPORTED_FEATURE.TABLE_OPERATION", "A shelf has no partitions.");
    }
    auto store = store_for(request.options);
    if (request.mode == SaveMode::ignore && !store->entries()->empty()) return nullptr;
    return std::make_unique<ShelfWriter>(std::move(store), request);
  }

 private:
  static void check_columns(const Schema& schema) {
    const auto same = [](const Field& a, const Field& b) {
      return a.name == b.name && a.type == b.type;
    };
    if (std::ranges::equal(schema, columns, same)) return;
    throw Error("DATA_SOURCE_TABLE_SCHEMA_MISMATCH",
                "A shelf has `key` BIGINT and `value` STRING.");
  }

  std::shared_ptr<Store> store_for(const Options& options) const {
    constexpr std::string_view known[] = {"name"};
    options.allow_only(known, "shelf");
    const std::scoped_lock lock(mutex_);
    auto& store = stores_[options.required("name", "shelf")];
    if (!store) store = std::make_shared<Store>();
    return store;
  }

  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<Store>> stores_;
};

}  // namespace

GRAFT_PLUGIN(module) { module.provide("shelf", std::make_shared<ShelfSource>()); }

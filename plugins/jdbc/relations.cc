#include "graft/plugins/jdbc/relations.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <numeric>

#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/settings.h"
#include "graft/algebra/plans/padded_columns.h"
#include "graft/plugins/jdbc/sql_plans.h"

namespace graft::jdbc {
namespace {

Column cast_from_text(const Column& texts, const Field& field, absl::TimeZone zone) {
  ColumnBuilder builder(field.type);
  for (size_t row = 0; row < texts->size; ++row) {
    if (texts->is_null(row)) {
      builder.append_null();
      continue;
    }
    const std::string_view text = texts->slots<StringRef>()[row].view();
    auto value = parse_value(text, field.type, zone);
    // A whole number that the database writes as 1.00.
    const size_t last = text.find_last_not_of('0');
    if (!value && field.type.is_integral() && last < text.size() && text[last] == '.') {
      value = parse_value(text.substr(0, last), field.type, zone);
    }
    if (!value) throw unreadable_value(field, fmt::format("'{:.40}'", text));
    builder.append(*value);
  }
  return builder.finish();
}

// Runs each query as a partition, on a few connections that see the same data. It gives the
// `columns` of what it reads.
class QueryScanner final : public Scanner {
 public:
  QueryScanner(const Database& database, Reading reading, Ordinals columns, Context& context)
      : reading_(std::move(reading)),
        columns_(std::move(columns)),
        sent_(reading_.schema),
        zone_(context.get<const Settings>().time_zone()) {
    for (size_t i = 0; i < sent_.size(); ++i) {
      if (reading_.retyped[i]) sent_[i].type = TypeId::string;
    }
    auto first = database.connect(context);
    while (idle_.size() + 1 < std::min(reading_.queries.size(), workers_in(context).size())) {
      idle_.push_back(database.connect(context));
    }
    if (!first->begin_reading(idle_)) idle_.clear();
    idle_.push_back(std::move(first));
  }

  size_t partitions() const override { return reading_.queries.size(); }

  void read(size_t partition, Emit emit) const override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failure_ || !idle_.empty(); });
    if (failure_) std::rethrow_exception(failure_);
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    try {
      connection->read(reading_.queries[partition], sent_,
                       [&](const Batch& batch) { return emit(converted(batch)); });
      lock.lock();
      idle_.push_back(std::move(connection));
    } catch (...) {
      if (!lock) lock.lock();
      failure_ = std::current_exception();
    }
    changed_.notify_all();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  Batch converted(const Batch& sent) const {
    Batch batch{{}, sent.size};
    for (const uint32_t i : columns_) {
      batch.columns.push_back(reading_.retyped[i]
                                  ? cast_from_text(sent.columns[i], reading_.schema[i], zone_)
                                  : sent.columns[i]);
    }
    return batch;
  }

  Reading reading_;
  Ordinals columns_;
  Schema sent_;
  absl::TimeZone zone_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  mutable std::vector<std::unique_ptr<Connection>> idle_;
  mutable std::exception_ptr failure_;
};

// A part of a plan that the database runs.
class QueryRelation final : public Relation {
 public:
  QueryRelation(Database database, Reading reading)
      : database_(std::move(database)), reading_(std::move(reading)) {}

  const Schema& schema() const override { return reading_.schema; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return std::make_unique<QueryScanner>(database_, reading_, request.columns, request.context);
  }
  std::string description() const override {
    const Query& query = reading_.queries[0];
    std::string text = query.text;
    std::ranges::replace(text, '\n', ' ');
    for (const char* separator = " with "; const Value& value : query.parameters) {
      text += std::exchange(separator, ", ") + to_string(value);
    }
    return text;
  }

 private:
  Database database_;
  Reading reading_;
};

class TableRelation final : public Relation, public PaddedRelation {
 public:
  explicit TableRelation(Table opened) : table(std::move(opened)) {}

  const Schema& schema() const override { return table.schema; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    Ordinals all(request.columns.size());
    std::iota(all.begin(), all.end(), 0);
    return std::make_unique<QueryScanner>(table.database,
                                          translate_scan(table, request.columns, request.filters),
                                          std::move(all), request.context);
  }
  FilterSupport supports(const Expr& filter) const override { return support_for(filter, table); }

  bool takes_over() const override { return true; }
  std::shared_ptr<const Relation> take_over(const Plan& plan, Context& /*context*/) const override {
    auto reading = translate_plan(plan, table);
    return reading ? std::make_shared<QueryRelation>(table.database, std::move(*reading)) : nullptr;
  }

  std::optional<double> estimated_rows() const override { return table.rows; }
  uint32_t padded_length(uint32_t column) const override { return table.padded_lengths[column]; }

  const Table table;
};

}  // namespace

std::shared_ptr<const Relation> relation_of(Table table) {
  return std::make_shared<TableRelation>(std::move(table));
}

const Table* table_of(const Relation& relation) {
  const auto* ours = dynamic_cast<const TableRelation*>(&relation);
  return ours ? &ours->table : nullptr;
}

}  // namespace graft::jdbc

#pragma once

// Runs hand-made physical plans over random tables.

#include <gmock/gmock.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/physical.h"
#include "graft/session/session.h"
#include "graft/tests/algebra/random_data.h"

namespace graft::test {

using Table = std::vector<Values>;

// Gives each of its batches as a partition, in the encodings that it has.
class BatchRelation final : public Relation {
 public:
  BatchRelation(Schema schema, std::vector<Batch> batches)
      : schema_(std::move(schema)), batches_(std::move(batches)) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& /*request*/) const override {
    return std::make_unique<Reader>(batches_);
  }

 private:
  struct Reader : Scanner {
    explicit Reader(const std::vector<Batch>& batches) : batches(batches) {}
    size_t partitions() const override { return batches.size(); }
    void read(size_t partition, Emit emit) const override { emit(batches[partition]); }
    const std::vector<Batch>& batches;
  };

  Schema schema_;
  std::vector<Batch> batches_;
};

// A plan, and the rows that it should give.
struct Input {
  Physical plan;
  Attributes columns;
  Table rows;
};

inline bool sql_less(const Values& a, const Values& b) {
  return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), compare) <
         0;
}

inline testing::AssertionResult same_in_order(const Table& actual, const Table& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " rows, not " << expected.size();
  }
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << testing::PrintToString(*got) << " in place of " << testing::PrintToString(*wanted);
}

inline testing::AssertionResult same_rows(Table actual, Table expected) {
  std::ranges::sort(actual, sql_less);
  std::ranges::sort(expected, sql_less);
  return same_in_order(actual, expected);
}

// The parameter is the number of workers.
class OperatorTest : public testing::TestWithParam<size_t> {
 protected:
  Context& context() { return job_.context(); }

  Table run(const Physical& plan) {
    return Result{to_schema(output_of(plan)), QueryRun(plan, context(), job_.resources()).collect()}
        .rows();
  }

  // Columns to draw a table's values from. Tables that share them have values in common.
  std::vector<Column> pools(DataType type, size_t size) {
    std::vector<Column> pools(4);
    pools[0] = column_of(type, random_.values(type, size));
    for (size_t i = 1; i < pools.size(); ++i) pools[i] = random_.column(type, size);
    return pools;
  }

  // The first column numbers the rows. The batches vary in size and encoding, and a filter drops
  // some rows from half of the tables, so that operators meet selections.
  Input table(size_t size, const std::vector<std::vector<Column>>& sources) {
    Schema schema{{"row", TypeId::integer, false}};
    for (const auto& source : sources) schema.push_back({"c", source[0]->type});
    std::vector<Batch> batches;
    for (size_t done = 0; done < size; done += batches.back().size) {
      const size_t most = std::min({size - done, size / 2 + 1, batch_capacity});
      Values numbers(random_.below(2) == 0 ? most : 1 + random_.below(most));
      for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<int32_t>(done + i);
      Batch batch{{column_of(TypeId::integer, numbers)}, numbers.size()};
      for (const auto& source : sources) {
        const Column& pool = source[random_.below(source.size())];
        const auto rows = random_.rows(batch.size, pool->size);
        batch.columns.push_back(take(pool, {rows.data(), rows.size()}));
      }
      batches.push_back(std::move(batch));
    }

    Input input{{}, {}, Result{schema, batches}.rows()};
    for (const Field& field : schema) input.columns.push_back(new_attribute(field, context()));
    Ordinals ordinals(schema.size());
    std::iota(ordinals.begin(), ordinals.end(), 0);
    const RelationRef relation{"t", std::make_shared<BatchRelation>(schema, std::move(batches))};
    input.plan = ScanExec(relation, ordinals, input.columns, Exprs{});
    if (random_.below(2) == 0) {
      const Expr remainder = Remainder(input.columns[0], Literal(5));
      input.plan = FilterExec(GreaterThan(remainder, Literal(0)), input.plan);
      std::erase_if(input.rows, [](const Values& row) { return row[0].integer() % 5 == 0; });
    }
    return input;
  }

  static std::vector<DataType> key_types() {
    std::vector<DataType> types = all_types();
    std::erase_if(types, [](DataType type) { return !type.is_orderable(); });
    return types;
  }
  DataType any_of(const std::vector<DataType>& types) { return types[random_.below(types.size())]; }

  RandomData random_{GetParam()};
  Session session_{{.threads = GetParam()}};
  Job job_ = session_.start();
};

}  // namespace graft::test

#pragma once

// Sources that give rows one at a time. Derive from the step that says how much yours can leave
// out: TableScan, PrunedScan or PrunedFilteredScan. Relation itself is the last step: it is given
// whole expression trees, and gives batches.
//
//   struct Squares : TableScan {
//     explicit Squares(const Options&) : TableScan({{"square", TypeId::bigint}}) {}
//     void read(const ScanPart&, RowWriter& rows) const override {
//       for (int n = 1; n <= 100 && rows.add(n * n); ++n) {}
//     }
//   };
//   GRAFT_PLUGIN(module) { define_source<Squares>(module, "squares"); }

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graft/algebra/interfaces/pushed_filters.h"
#include "graft/algebra/interfaces/row_writer.h"
#include "graft/algebra/interfaces/source.h"

namespace graft {

// What one call of read() is for. Threads call it at once, for different partitions.
struct ScanPart {
  size_t partition = 0;
  // If the relation takes limits: no more rows than this will be used.
  std::optional<uint64_t> limit{};
};

// What the three steps share.
class RowRelation : public Relation {
 public:
  explicit RowRelation(Schema schema) : schema_(std::move(schema)) {}

  virtual size_t partitions() const { return 1; }
  // The hosts on which a partition is cheapest to read.
  virtual std::vector<std::string> locations(size_t /*partition*/) const { return {}; }
  // Whether read() would like to know of a LIMIT, as to pass it on to a server. It is told of one
  // with no ORDER BY and only exact filters, and the partitions are then read one after another.
  virtual bool takes_limits() const { return false; }

  const Schema& schema() const final { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const final;
  // A class that takes over more hands the rest on to these.
  bool takes_over() const override { return takes_limits(); }
  std::shared_ptr<const Relation> take_over(const Plan& plan, Context& context) const override;

 private:
  class Partitions;
  class FirstRows;

  virtual void read_batches(const ScanPart& part, const Ordinals& columns, const Exprs& filters,
                            Scanner::Emit emit) const = 0;

  Schema schema_;
};

// Gives every column of every row.
class TableScan : public RowRelation {
 public:
  using RowRelation::RowRelation;
  virtual void read(const ScanPart& part, RowWriter& rows) const = 0;

 private:
  void read_batches(const ScanPart& part, const Ordinals& columns, const Exprs& filters,
                    Scanner::Emit emit) const final;
};

// Gives every row, with a cell for each of `columns`, in their order. There may be none.
class PrunedScan : public RowRelation {
 public:
  using RowRelation::RowRelation;
  virtual void read(const ScanPart& part, const Ordinals& columns, RowWriter& rows) const = 0;

 private:
  void read_batches(const ScanPart& part, const Ordinals& columns, const Exprs& filters,
                    Scanner::Emit emit) const final;
};

// The same, and may leave out the rows that fail any of `filters`, which can be on other columns.
class PrunedFilteredScan : public RowRelation {
 public:
  using RowRelation::RowRelation;
  virtual void read(const ScanPart& part, const Ordinals& columns, const ColumnFilters& filters,
                    RowWriter& rows) const = 0;
  // By default filters are hints, which read() may ignore.
  virtual FilterSupport handles(const ColumnFilter& /*filter*/) const {
    return FilterSupport::inexact;
  }

  FilterSupport supports(const Expr& filter) const final;

 private:
  void read_batches(const ScanPart& part, const Ordinals& columns, const Exprs& filters,
                    Scanner::Emit emit) const final;
};

// A TableScan from a lambda. `description` is for one that has taken over.
std::shared_ptr<const Relation> relation_of(Schema schema, std::function<void(RowWriter&)> read,
                                            std::string description = {});

// Provides `USING name`, which refuses any option but these. `open` is given the user's schema, or
// an empty one. A relation with other columns than the user declared is an error.
using OpenRelation = std::function<std::shared_ptr<const Relation>(const Options&, const Schema&)>;
void define_source(Module& module, const std::string& name, std::vector<std::string> options,
                   OpenRelation open);

// The same for a class that is constructed from the Options, and the Schema too if it wants that.
template <std::derived_from<Relation> T>
void define_source(Module& module, const std::string& name, std::vector<std::string> options = {}) {
  define_source(module, name, std::move(options), [](const Options& given, const Schema& schema) {
    if constexpr (std::constructible_from<T, const Options&, const Schema&>) {
      return std::make_shared<const T>(given, schema);
    } else {
      return std::make_shared<const T>(given);
    }
  });
}

}  // namespace graft

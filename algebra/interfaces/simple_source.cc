#include "graft/algebra/interfaces/simple_source.h"

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <numeric>

#include "graft/algebra/algebra.h"
#include "graft/algebra/plans/take_over.h"

namespace graft {
namespace {

Schema picked(const Schema& schema, const Ordinals& columns) {
  Schema fields;
  for (const uint32_t column : columns) fields.push_back(schema[column]);
  return fields;
}

// For rows that have just these columns.
RowWriter writer_for(const Schema& schema, const Ordinals& columns, Scanner::Emit emit) {
  Ordinals all(columns.size());
  std::iota(all.begin(), all.end(), 0);
  return {picked(schema, columns), std::move(all), emit};
}

// Where the scan's relation has the columns of `plan`. Absent if it computes any.
std::optional<Ordinals> ordinals_of(const Plan& plan, const ScanNode& scan) {
  const auto* project = plan.as(Project);
  Ordinals ordinals;
  for (const Expr& column : project ? project->columns : to_exprs(output_of(plan))) {
    const auto* source = without_alias(column).as(Attribute);
    if (!source) return std::nullopt;
    const auto found = std::ranges::find_if(
        scan.output, [&](const AttributeRef& given) { return given->id == source->id; });
    const uint32_t ordinal = scan.ordinals[found - scan.output.begin()];
    if (std::ranges::count(ordinals, ordinal) != 0) return std::nullopt;
    ordinals.push_back(ordinal);
  }
  return ordinals;
}

class LambdaScan final : public TableScan {
 public:
  LambdaScan(Schema schema, std::function<void(RowWriter&)> read, std::string description)
      : TableScan(std::move(schema)),
        read_(std::move(read)),
        description_(std::move(description)) {}

  void read(const ScanPart& /*part*/, RowWriter& rows) const override { read_(rows); }
  std::string description() const override { return description_; }

 private:
  std::function<void(RowWriter&)> read_;
  std::string description_;
};

class DefinedSource final : public DataSource {
 public:
  DefinedSource(std::string name, std::vector<std::string> options, OpenRelation open)
      : name_(std::move(name)), options_(std::move(options)), open_(std::move(open)) {}

  std::shared_ptr<const Relation> open(const Options& options, const Schema& schema,
                                       Context& /*context*/) const override {
    options.allow_only(std::vector<std::string_view>(options_.begin(), options_.end()), name_);
    auto relation = open_(options, schema);
    const auto same = [](const Field& a, const Field& b) {
      return absl::EqualsIgnoreCase(a.name, b.name) && a.type == b.type;
    };
    if (schema.empty() || std::ranges::equal(schema, relation->schema(), same)) return relation;
    const auto show = [](std::string* out, const Field& field) { *out += to_string(field); };
    throw Error("DATA_SOURCE_TABLE_SCHEMA_MISMATCH",
                fmt::format("The {} source has its own columns: {}.", name_,
                            absl::StrJoin(relation->schema(), ", ", show)));
  }

 private:
  std::string name_;
  std::vector<std::string> options_;
  OpenRelation open_;
};

}  // namespace

class RowRelation::Partitions final : public Scanner {
 public:
  Partitions(const RowRelation& table, const ScanRequest& request)
      : table_(table), columns_(request.columns), filters_(request.filters) {}

  size_t partitions() const override { return count_; }
  void read(size_t partition, Emit emit) const override {
    table_.read_batches({partition}, columns_, filters_, emit);
  }
  std::vector<std::string> locations(size_t partition) const override {
    return table_.locations(partition);
  }

 private:
  const RowRelation& table_;
  Ordinals columns_;
  Exprs filters_;
  size_t count_ = table_.partitions();
};

// A LIMIT that has been taken over. It counts the rows itself, so read() need not.
class RowRelation::FirstRows final : public RowRelation {
 public:
  FirstRows(std::shared_ptr<const RowRelation> table, Ordinals columns, Exprs filters,
            uint64_t offset, uint64_t end)
      : RowRelation(picked(table->schema(), columns)),
        table_(std::move(table)),
        columns_(std::move(columns)),
        filters_(std::move(filters)),
        offset_(offset),
        end_(end) {}

  std::string description() const override {
    std::string text = fmt::format("limit={}", end_ - offset_);
    if (offset_ != 0) text += fmt::format(", offset={}", offset_);
    const auto show = [](std::string* out, const Expr& filter) { *out += to_string(filter); };
    return filters_.empty() ? text
                            : text + ", pushed=[" + absl::StrJoin(filters_, ", ", show) + "]";
  }

 private:
  void read_batches(const ScanPart& /*part*/, const Ordinals& columns, const Exprs& /*filters*/,
                    Scanner::Emit emit) const override {
    Ordinals in_table;
    for (const uint32_t column : columns) in_table.push_back(columns_[column]);
    uint64_t seen = 0;
    bool wanted = end_ > 0;
    const auto cut = [&](const Batch& batch) {
      const size_t first = std::min<uint64_t>(offset_ - std::min(offset_, seen), batch.size);
      Batch rest{.size = std::min<uint64_t>(end_ - seen, batch.size) - first};
      for (const Column& column : batch.columns) {
        rest.columns.push_back(slice(column, first, rest.size));
      }
      seen += batch.size;
      return wanted = emit(rest) && seen < end_;
    };
    for (size_t i = 0, count = table_->partitions(); i < count && wanted; ++i) {
      table_->read_batches({i, end_ - seen}, in_table, filters_, cut);
    }
  }

  std::shared_ptr<const RowRelation> table_;
  Ordinals columns_;
  Exprs filters_;
  uint64_t offset_;
  uint64_t end_;
};

std::unique_ptr<Scanner> RowRelation::scan(const ScanRequest& request) const {
  return std::make_unique<Partitions>(*this, request);
}

std::shared_ptr<const Relation> RowRelation::take_over(const Plan& plan,
                                                       Context& /*context*/) const {
  const auto* limit = (plan.is(Project) ? plan.as(Project)->child : plan).as(Limit);
  if (!takes_limits() || !limit || !limit->count) return nullptr;
  const uint64_t end = *limit->count + limit->offset;
  auto filters = exact_filters(limit->child);
  if (!filters || end < limit->offset) return nullptr;
  const ScanNode& scan = *first_scan(plan);
  auto columns = ordinals_of(plan, scan);
  if (!columns) return nullptr;
  return std::make_shared<FirstRows>(
      std::shared_ptr<const RowRelation>(scan.relation.relation, this), *std::move(columns),
      *std::move(filters), limit->offset, end);
}

void TableScan::read_batches(const ScanPart& part, const Ordinals& columns,
                             const Exprs& /*filters*/, Scanner::Emit emit) const {
  RowWriter rows(schema(), columns, emit);
  read(part, rows);
  rows.finish();
}

void PrunedScan::read_batches(const ScanPart& part, const Ordinals& columns,
                              const Exprs& /*filters*/, Scanner::Emit emit) const {
  RowWriter rows = writer_for(schema(), columns, emit);
  read(part, columns, rows);
  rows.finish();
}

FilterSupport PrunedFilteredScan::supports(const Expr& filter) const {
  const auto simple = ColumnFilter::from(filter);
  return simple ? handles(*simple) : FilterSupport::unsupported;
}

void PrunedFilteredScan::read_batches(const ScanPart& part, const Ordinals& columns,
                                      const Exprs& filters, Scanner::Emit emit) const {
  ColumnFilters simple;
  for (const Expr& filter : filters) {
    if (auto one = ColumnFilter::from(filter)) simple.push_back(*std::move(one));
  }
  RowWriter rows = writer_for(schema(), columns, emit);
  read(part, columns, simple, rows);
  rows.finish();
}

std::shared_ptr<const Relation> relation_of(Schema schema, std::function<void(RowWriter&)> read,
                                            std::string description) {
  return std::make_shared<LambdaScan>(std::move(schema), std::move(read), std::move(description));
}

void define_source(Module& module, const std::string& name, std::vector<std::string> options,
                   OpenRelation open) {
  module.provide(name, std::make_shared<DefinedSource>(name, std::move(options), std::move(open)));
}

}  // namespace graft

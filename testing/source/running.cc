#include "graft/testing/source/running.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "graft/algebra/interfaces/running_filters.h"

namespace graft::test {
namespace {

// Wants the rows with one value, which may be NULL.
class OneValue final : public RunningFilter {
 public:
  explicit OneValue(Value wanted) : wanted_(std::move(wanted)) {}

  bool wants(const Value& value) const { return compare(value, wanted_) == 0; }

  bool may_match(const ColumnRange& range) const override {
    if (wanted_.is_null()) return range.may_have_nulls;
    if (!range.may_have_values) return false;
    // Figures may leave NaN out.
    return wanted_.type().is_floating() || ((!range.min || compare(*range.min, wanted_) <= 0) &&
                                            (!range.max || compare(wanted_, *range.max) <= 0));
  }

  Selection select(const Column& values, Selection rows, uint32_t* out) const override {
    size_t kept = 0;
    for (size_t i = 0; i < rows.size; ++i) {
      if (wants(value_at(values, rows[i]))) out[kept++] = rows[i];
    }
    return {out, kept};
  }

 private:
  Value wanted_;
};

Fault fault_with(const Subject& subject, uint32_t column, const Value& value) {
  const auto filter = std::make_shared<OneValue>(value);
  const Job job = subject.session.start();
  // Backwards, to catch a source that takes a column's place in the request for that in the schema.
  ScanRequest request{subject.all_columns(), {}, job.context()};
  std::ranges::reverse(request.columns);
  for (const uint32_t asked : request.columns) {
    if (subject.relation->prunes_fields()) request.types.push_back(subject.schema()[asked].type);
  }
  request.running_filters =
      std::make_shared<RunningFilters>(std::vector<RunningFilters::Entry>{{column, filter}});

  Rows given;
  const auto scanner = subject.relation->scan(request);
  for (size_t part = 0; part < scanner->partitions(); ++part) {
    scanner->read(part, [&](const Batch& batch) {
      append_rows(batch, given);
      return true;
    });
  }
  for (Row& row : given) std::ranges::reverse(row);
  if (Fault fault = stray_row(given, subject.rows)) return fault;

  Rows wanted = subject.rows;
  const auto is_unwanted = [&](const Row& row) { return !filter->wants(row[column]); };
  std::erase_if(given, is_unwanted);
  std::erase_if(wanted, is_unwanted);
  return difference(std::move(given), std::move(wanted));
}

}  // namespace

Fault running_filter_fault(const Subject& subject, uint64_t seed) {
  std::mt19937_64 random(seed);
  for (const uint32_t column : subject.all_columns()) {
    const Field& field = subject.schema()[column];
    if (field.type.is_nested()) continue;
    const auto [least, greatest] = std::ranges::minmax_element(
        subject.rows,
        [&](const Row& a, const Row& b) { return compare(a[column], b[column]) < 0; });
    for (const Row* row : {&*least, &*greatest, &subject.rows[random() % subject.rows.size()]}) {
      if (const Fault fault = fault_with(subject, column, (*row)[column])) {
        return fmt::format("A scan whose running filter wants the rows where `{}` is {} {}",
                           field.name, to_string((*row)[column]), *fault);
      }
    }
  }
  return std::nullopt;
}

}  // namespace graft::test

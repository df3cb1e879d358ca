#include "graft/testing/source/subject.h"

#include <absl/strings/str_join.h>

#include <cmath>
#include <numeric>

#include "graft/algebra/algebra.h"

namespace graft::test {
namespace {

class FullScan final : public Relation {
 public:
  FullScan(Schema schema, std::vector<Batch> batches)
      : schema_(std::move(schema)), batches_(std::move(batches)) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return std::make_unique<Reader>(batches_, request.columns);
  }

 private:
  struct Reader final : Scanner {
    Reader(const std::vector<Batch>& batches, Ordinals columns)
        : batches(batches), columns(std::move(columns)) {}

    size_t partitions() const override { return batches.size(); }
    void read(size_t partition, Emit emit) const override {
      Batch batch{.size = batches[partition].size};
      for (const uint32_t column : columns) {
        batch.columns.push_back(batches[partition].columns[column]);
      }
      emit(batch);
    }

    const std::vector<Batch>& batches;
    Ordinals columns;
  };

  Schema schema_;
  std::vector<Batch> batches_;
};

RelationRef relation_named(Session& session, const std::string& name) {
  const auto scans = collect(session.query("SELECT * FROM " + name).analyzed(), Scan);
  if (scans.size() != 1) throw Error("INVALID_PLAN", "It is not one table of a source.");
  return scans[0]->relation;
}

std::weak_ordering compare_rows(const Row& a, const Row& b) {
  return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(), compare);
}
bool precedes(const Row& a, const Row& b) { return compare_rows(a, b) < 0; }

std::string extra(const Row& row) { return "has the extra row " + row_text(row); }

}  // namespace

Subject::Subject(Session& session, std::string_view table)
    : session(session), name(table), relation(relation_named(session, name)) {
  checked_scan(all_columns());
  const Job job = session.start();
  const auto full = scanner(job, all_columns());
  std::vector<Batch> batches;
  for (size_t partition = 0; partition < full->partitions(); ++partition) {
    full->read(partition, [&](const Batch& batch) {
      append_rows(batch, rows);
      if (batch.size != 0) batches.push_back(batch);
      return true;
    });
  }
  Rows later;
  for (const Batch& batch : batches) append_rows(batch, later);
  if (later != rows) {
    throw Error("INVALID_SOURCE_DATA", "It changes a column after it has given it.");
  }
  session.register_table(reference, std::make_shared<FullScan>(schema(), std::move(batches)));
}

Ordinals Subject::all_columns() const {
  Ordinals all(schema().size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::unique_ptr<Scanner> Subject::scanner(const Job& job, const Ordinals& columns) const {
  ScanRequest request{columns, {}, job.context()};
  if (relation->prunes_fields()) {
    for (const uint32_t column : columns) request.types.push_back(schema()[column].type);
  }
  return relation->scan(request);
}

Result Subject::checked_scan(const Ordinals& columns) const {
  const Job job = session.start();
  Attributes output;
  for (const uint32_t column : columns) {
    output.push_back(new_attribute(schema()[column], job.context()));
  }
  return QueryPlans(job, Stage::physical, ScanExec(relation, columns, output, Exprs())).collect();
}

void append_rows(const Batch& batch, Rows& rows) {
  for (size_t i = 0; i < batch.size; ++i) {
    Row& row = rows.emplace_back();
    for (const Column& column : batch.columns) row.push_back(value_at(column, i));
  }
}

std::string row_text(const Row& row) {
  const auto show = [](std::string* out, const Value& value) { *out += to_string(value); };
  return "(" + absl::StrJoin(row, ", ", show) + ")";
}

Fault difference(Rows actual, Rows expected, double tolerance) {
  if (actual == expected) return std::nullopt;
  std::ranges::sort(actual, precedes);
  std::ranges::sort(expected, precedes);
  const auto is_close = [&](const Value& a, const Value& b) {
    return compare(a, b) == 0 || (a.type().is_floating() && !a.is_null() && !b.is_null() &&
                                  std::abs(a.real() - b.real()) <= tolerance);
  };
  const auto [ours, theirs] = std::ranges::mismatch(
      actual, expected,
      [&](const Row& a, const Row& b) { return std::ranges::equal(a, b, is_close); });
  if (ours == actual.end() && theirs == expected.end()) return std::nullopt;
  if (actual.size() == 1 && expected.size() == 1) {
    return fmt::format("has {} for {}", row_text(*ours), row_text(*theirs));
  }
  if (theirs == expected.end() || (ours != actual.end() && precedes(*ours, *theirs))) {
    return extra(*ours);
  }
  return "lacks the row " + row_text(*theirs);
}

Fault stray_row(Rows actual, Rows all) {
  std::ranges::sort(actual, precedes);
  std::ranges::sort(all, precedes);
  Rows strays;
  std::ranges::set_difference(actual, all, std::back_inserter(strays), precedes);
  return strays.empty() ? Fault() : extra(strays[0]);
}

}  // namespace graft::test

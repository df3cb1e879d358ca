#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "graft/algebra/algebra.h"
#include "graft/session/session.h"

namespace graft {

// A source that can do everything, as a database might: it runs what it is given in a session of
// its own. The hooks plant faults.
class Server : public Relation {
 public:
  // Its rows are those of a query.
  explicit Server(std::string_view query);

  const Schema& schema() const override { return data_.schema; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override;
  FilterSupport supports(const Expr& /*filter*/) const override { return filters; }
  bool prunes_fields() const override { return prunes; }
  bool takes_over() const override { return static_cast<bool>(accepts); }
  std::shared_ptr<const Relation> take_over(const Plan& plan, Context& context) const override;
  std::optional<double> estimated_rows() const override { return data_.row_count(); }
  ColumnStatistics statistics(uint32_t column) const override;
  Column sample(uint32_t column) const override { return data_.batches[0].columns[column]; }

  FilterSupport filters = FilterSupport::exact;
  bool prunes = true;
  std::function<bool(const Plan&)> accepts = [](const Plan&) { return true; };
  std::function<Tree(const Tree&)> misread = std::identity();  // a filter or a plan
  std::function<void(const ScanRequest&, Batch&)> spoil = [](const ScanRequest&, Batch&) {};

 private:
  Result data_;
};

// Rows with NULLs, NaN, ties, letter case and nesting.
extern const char* const awkward_rows;

inline std::string physical_plan(Session& session, std::string_view query) {
  return outline(session.query(query).physical());
}

}  // namespace graft

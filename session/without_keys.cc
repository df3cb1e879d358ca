#include "graft/session/without_keys.h"

#include <memory>
#include <utility>

#include "graft/algebra/algebra.h"
#include "graft/algebra/interfaces/source.h"

namespace graft {
namespace {

class Keyless final : public Relation {
 public:
  explicit Keyless(std::shared_ptr<const Relation> rows) : rows_(std::move(rows)) {}

  const Schema& schema() const override { return rows_->schema(); }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return rows_->scan(request);
  }
  FilterSupport supports(const Expr& filter) const override { return rows_->supports(filter); }
  bool prunes_fields() const override { return rows_->prunes_fields(); }
  std::optional<double> estimated_rows() const override { return rows_->estimated_rows(); }
  ColumnStatistics statistics(uint32_t column) const override { return rows_->statistics(column); }
  Column sample(uint32_t column) const override { return rows_->sample(column); }

 private:
  std::shared_ptr<const Relation> rows_;
};

}  // namespace

Plan without_keys(const Plan& plan) {
  // Scans of one relation stay so.
  absl::flat_hash_map<const Relation*, std::shared_ptr<const Relation>> wrappers;
  return plan.transform(
      GRAFT_CASES {
        GRAFT_CASE((scan, source), scan = Scan(source, _, _), when(!source->keys().empty())) {
          auto& wrapper = wrappers[source.relation.get()];
          if (!wrapper) wrapper = std::make_shared<Keyless>(source.relation);
          return scan.with(Scan.relation = RelationRef{source.name, wrapper, source.address});
        };
      },
      Scope::enter_nested);
}

}  // namespace graft

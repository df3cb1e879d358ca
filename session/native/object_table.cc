#include "graft/session/native/object_table.h"

#include "graft/runtime/cache/sampled_relation.h"

namespace graft::native {
namespace {

constexpr size_t partition_rows = 32 * batch_capacity;
// No plan for fewer is slow enough to be worth converting them twice.
constexpr size_t least_sampled_rows = 64;

class ObjectScanner final : public Scanner {
 public:
  ObjectScanner(size_t rows, const ReadObjects& read, Ordinals columns, std::vector<DataType> types)
      : rows_(rows), read_(read), columns_(std::move(columns)), types_(std::move(types)) {}

  size_t partitions() const override { return (rows_ + partition_rows - 1) / partition_rows; }
  void read(size_t partition, Emit emit) const override {
    const size_t end = std::min(rows_, (partition + 1) * partition_rows);
    for (size_t first = partition * partition_rows; first < end; first += batch_capacity) {
      Batch batch{{}, std::min(batch_capacity, end - first)};
      for (size_t i = 0; i < columns_.size(); ++i) {
        batch.columns.push_back(read_(columns_[i], types_[i], first, batch.size));
      }
      if (!emit(batch)) return;
    }
  }

 private:
  size_t rows_;
  const ReadObjects& read_;
  Ordinals columns_;
  std::vector<DataType> types_;
};

class ObjectTable final : public cache::SampledRelation {
 public:
  ObjectTable(Schema schema, size_t rows, bool borrowed, ReadObjects read)
      : schema_(std::move(schema)), rows_(rows), borrowed_(borrowed), read_(std::move(read)) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    std::vector<DataType> types = request.types;
    for (size_t i = types.size(); i < request.columns.size(); ++i) {
      types.push_back(schema_[request.columns[i]].type);
    }
    return std::make_unique<ObjectScanner>(rows_, read_, request.columns, std::move(types));
  }
  bool prunes_fields() const override { return true; }
  std::optional<double> estimated_rows() const override { return rows_; }
  std::optional<uint64_t> version(Context& /*context*/) const override {
    return borrowed_ ? std::nullopt : std::optional(0);
  }

 private:
  void read_rows(uint32_t column, std::span<const size_t> rows,
                 ColumnBuilder& values) const override {
    if (values.type().is_nested()) return;  // It may have fields that no query is to read.
    if (rows_ > batch_capacity) {
      for (const size_t row : rows) values.append(*read_(column, values.type(), row, 1), 0);
    } else if (rows_ >= least_sampled_rows) {
      const Column all = read_(column, values.type(), 0, rows_);
      for (const size_t row : rows) values.append(*all, row);
    }
  }

  Schema schema_;
  size_t rows_;
  bool borrowed_;
  ReadObjects read_;
};

}  // namespace

std::shared_ptr<const Relation> object_table(Schema schema, size_t rows, bool borrowed,
                                             ReadObjects read) {
  return std::make_shared<ObjectTable>(std::move(schema), rows, borrowed, std::move(read));
}

}  // namespace graft::native

#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "graft/algebra/interfaces/source.h"

namespace graft {

// One column `n`, with `rows` rows of the value 7. `on_row` hears of each row before it is given.
class Sevens : public Relation {
 public:
  explicit Sevens(
      size_t rows, std::function<void()> on_row = [] {})
      : rows_(rows), on_row_(std::move(on_row)) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    ++scans;
    return std::make_unique<Reader>(*this, request.columns.size());
  }

  mutable std::atomic<int> scans = 0;

 private:
  struct Reader : Scanner {
    Reader(const Sevens& table, size_t columns) : table(table), columns(columns) {}
    size_t partitions() const override { return 1; }
    void read(size_t /*partition*/, Emit emit) const override {
      for (size_t row = 0; row < table.rows_; ++row) {
        table.on_row_();
        if (!emit({std::vector(columns, repeat(Value(7), 1)), 1})) return;
      }
    }

    const Sevens& table;
    size_t columns;
  };

  Schema schema_{{"n", TypeId::integer}};
  size_t rows_;
  std::function<void()> on_row_;
};

inline auto fails_with(const std::string& error_class) {
  return testing::Throws<Error>(testing::Property(&Error::error_class, error_class));
}

}  // namespace graft

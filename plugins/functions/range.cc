// The table function range([start, ]end[, step[, partitions]]).

#include <algorithm>
#include <vector>

#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"

namespace graft::functions {
namespace {

// `size` values from `start` on. Arithmetic wraps, since a step past the last may overflow.
struct Progression {
  int64_t start;
  int64_t step;
  uint64_t size;

  int64_t operator[](uint64_t i) const { return static_cast<int64_t>(start + i * step); }
  Bounds bounds(uint64_t first, uint64_t count) const {
    const int64_t a = (*this)[first];
    const int64_t b = (*this)[first + count - 1];
    return {std::min(a, b), std::max(a, b)};
  }
};

class RangeScanner final : public Scanner {
 public:
  RangeScanner(Progression values, size_t columns)
      : values_(values),
        columns_(columns),
        partition_size_(std::max<uint64_t>(least_partition_size, values.size / most_partitions)) {
    if (values.step <= 0 || values.step > UINT16_MAX / int64_t{batch_capacity - 1}) return;
    const size_t count = std::min<uint64_t>(values.size, batch_capacity);
    offsets_ = allocate<uint16_t>(count);
    for (size_t row = 0; row < count; ++row)
      offsets_[row] = static_cast<uint16_t>(row * values.step);
  }

  size_t partitions() const override {
    return values_.size == 0 ? 1 : (values_.size - 1) / partition_size_ + 1;
  }

  void read(size_t partition, Emit emit) const override {
    uint64_t first = partition * partition_size_;
    for (uint64_t left = std::min(partition_size_, values_.size - first); left > 0;) {
      Batch batch{.size = std::min<uint64_t>(left, batch_capacity)};
      if (columns_ > 0) batch.columns.assign(columns_, column(first, batch.size));
      if (!emit(batch)) return;
      first += batch.size;
      left -= batch.size;
    }
  }

 private:
  static constexpr uint64_t least_partition_size = 32 * batch_capacity;
  static constexpr uint64_t most_partitions = 4096;

  Column column(uint64_t first, size_t rows) const {
    auto ids = new_column(TypeId::bigint, rows);
    const Progression values{values_[first], values_.step, rows};
    ids->bounds = values.bounds(0, rows);
    if (offsets_) {
      ids->encoding = Encoding::packed;
      ids->code_size = sizeof(uint16_t);
      ids->base = values.start;
      ids->data = offsets_.get();
      ids->owners.push_back(offsets_);
    } else {
      auto* slots = ids->allocate_data<int64_t>(rows);
      for (size_t row = 0; row < rows; ++row) slots[row] = values[row];
    }
    return ids;
  }

  Progression values_;
  size_t columns_;
  uint64_t partition_size_;
  std::shared_ptr<uint16_t[]> offsets_;  // from a batch's first value, for all, if they fit
};

class RangeRelation final : public Relation {
 public:
  explicit RangeRelation(Progression values) : values_(values) {}

  const Schema& schema() const override { return schema_; }
  std::unique_ptr<Scanner> scan(const ScanRequest& request) const override {
    return std::make_unique<RangeScanner>(values_, request.columns.size());
  }
  std::optional<uint64_t> version(Context& /*context*/) const override { return 0; }
  std::vector<Ordinals> keys() const override { return {{0}}; }
  std::optional<double> estimated_rows() const override { return values_.size; }
  ColumnStatistics statistics(uint32_t /*column*/) const override {
    if (values_.size == 0) return {.distinct = 0, .nulls = 0};
    const Bounds bounds = values_.bounds(0, values_.size);
    return {.min = bounds.min, .max = bounds.max, .distinct = values_.size, .nulls = 0};
  }

 private:
  Progression values_;
  Schema schema_{{"id", TypeId::bigint, false}};
};

int64_t whole_number(const Value& value) {
  const DataType type = value.type();
  if (!value.is_null() && (type.is_numeric() || type.is(TypeId::string))) {
    const std::string text = cast_text(value, absl::UTCTimeZone());
    // A fraction is cut off, as by a cast.
    const size_t length = type.is(TypeId::decimal) ? text.find('.') : text.size();
    if (type.is_floating() && std::abs(value.real()) < 0x1p63) {
      return static_cast<int64_t>(value.real());
    }
    if (const auto number = parse_integer(text.substr(0, length))) return *number;
  }
  throw Error("UNEXPECTED_INPUT_TYPE",
              fmt::format("`range` takes integers, not {}.", describe(value)));
}

class Range final : public TableFunction {
 public:
  // The number of partitions is accepted, but the size decides it.
  std::shared_ptr<const Relation> open(std::span<const Value> arguments) const override {
    if (arguments.empty() || arguments.size() > 4) {
      throw Error("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                  fmt::format("`range` takes 1 to 4 arguments, not {}.", arguments.size()));
    }
    std::vector<int64_t> numbers(arguments.size() == 1 ? 1 : 0);
    for (const Value& argument : arguments) numbers.push_back(whole_number(argument));
    const int64_t step = numbers.size() > 2 ? numbers[2] : 1;
    if (step == 0) throw Error("FAILED_FUNCTION_CALL", "The step of `range` cannot be 0.");
    const Int128 distance = Int128{numbers[1]} - numbers[0];
    const Int128 size = (distance + step - (step > 0 ? 1 : -1)) / step;
    return std::make_shared<RangeRelation>(
        Progression{numbers[0], step, static_cast<uint64_t>(std::max<Int128>(size, 0))});
  }
};

}  // namespace

void define_range(Module& module) { module.provide("range", std::make_shared<Range>()); }

}  // namespace graft::functions

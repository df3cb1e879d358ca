#include "graft/runtime/interpreter/builtin_kernels.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstring>
#include <utility>

#include "graft/algebra/data/column_builder.h"
#include "graft/algebra/expressions/operators.h"

namespace graft::interpreter {
namespace {

template <class Test>
std::shared_ptr<ColumnData> booleans(size_t rows, Test test) {
  auto result = new_column(TypeId::boolean, rows);
  auto* values = result->allocate_data<int8_t>(rows);
  for (size_t i = 0; i < rows; ++i) values[i] = test(i);
  return result;
}

class NullTestKernel final : public Kernel {
 public:
  explicit NullTestKernel(bool wants_null) : wants_null_(wants_null) {}

  Column run(std::span<const Column> arguments, size_t rows) const override {
    const ColumnData& input = *arguments[0];
    if (!input.nulls || input.encoding == Encoding::constant) {
      return repeat(Value(input.is_null(0) == wants_null_), rows);
    }
    return booleans(
        rows, [nulls = input.nulls, wanted = wants_null_](size_t i) { return nulls[i] == wanted; });
  }

 private:
  bool wants_null_;
};

class NullSafeKernel final : public Kernel {
 public:
  explicit NullSafeKernel(std::shared_ptr<const Kernel> equal) : equal_(std::move(equal)) {}

  Column run(std::span<const Column> arguments, size_t rows) const override {
    const Column equal = flatten(equal_->run(arguments, rows));
    return booleans(rows, [&](size_t i) {
      return equal->is_null(i) ? arguments[0]->is_null(i) && arguments[1]->is_null(i)
                               : equal->slots<int8_t>()[i] != 0;
    });
  }

 private:
  std::shared_ptr<const Kernel> equal_;
};

class FieldKernel final : public Kernel {
 public:
  explicit FieldKernel(size_t index) : index_(index) {}

  Column run(std::span<const Column> arguments, size_t rows) const override {
    const ColumnData& record = *arguments[0];
    if (!record.nulls) return record.children[index_];
    const Column field = flatten(record.children[index_]);
    auto result = std::make_shared<ColumnData>(*field);
    uint8_t* nulls = result->allocate_nulls();
    for (size_t i = 0; i < rows; ++i) nulls[i] = record.nulls[i] || field->is_null(i);
    return result;
  }

 private:
  size_t index_;
};

// Equal for the slots that SQL's `=` finds equal.
int64_t key_of(int64_t slot) { return slot; }
std::pair<uint64_t, uint64_t> key_of(std::same_as<Int128> auto slot) {
  return {static_cast<uint64_t>(slot >> 64), static_cast<uint64_t>(slot)};
}
int64_t key_of(std::floating_point auto slot) {
  return std::isnan(slot) ? -1 : std::bit_cast<int64_t>(slot + 0.0);
}
std::string_view key_of(const StringRef& slot) { return slot.view(); }

template <class Slot>
class MembershipKernel final : public Kernel {
 public:
  explicit MembershipKernel(Column candidates) : candidates_(std::move(candidates)) {
    keys_.reserve(candidates_->size);
    for (size_t i = 0; i < candidates_->size; ++i) {
      if (candidates_->is_null(i)) {
        has_null_ = true;
      } else {
        keys_.insert(key_of(candidates_->slots<Slot>()[i]));
      }
    }
  }

  Column run(std::span<const Column> arguments, size_t rows) const override {
    const ColumnData& input = *arguments[0];
    const auto found = look_up(arguments[0]);
    if (!input.nulls && !has_null_) return found;
    uint8_t* nulls = found->allocate_nulls();
    for (size_t i = 0; i < rows; ++i) {
      nulls[i] = input.is_null(i) || (has_null_ && found->template slots<int8_t>()[i] == 0);
    }
    return found;
  }

  std::optional<RowCall> row_call() const override { return RowCall{test_row, this}; }

 private:
  static Status test_row(const void* prepared, Arena*, void* result, const void* const* arguments) {
    const auto& self = *static_cast<const MembershipKernel*>(prepared);
    Slot slot;
    std::memcpy(&slot, arguments[0], sizeof slot);
    const bool found = *static_cast<bool*>(result) = self.keys_.contains(key_of(slot));
    return !found && self.has_null_ ? Status::null : Status::ok;
  }

  std::shared_ptr<ColumnData> look_up(const Column& input) const {
    if (input->encoding == Encoding::dictionary && input->dictionary->size < input->size) {
      const Column entries = look_up(input->dictionary);
      return booleans(input->size,
                      [&](size_t i) { return entries->slots<int8_t>()[input->code(i)]; });
    }
    const Column plain = flatten(input);
    const Slot* slots = plain->slots<Slot>();
    return booleans(input->size, [&](size_t i) { return keys_.contains(key_of(slots[i])); });
  }

  Column candidates_;  // string keys point into it
  absl::flat_hash_set<decltype(key_of(Slot{}))> keys_;
  bool has_null_ = false;
};

}  // namespace

std::shared_ptr<const Kernel> null_test_kernel(bool wants_null) {
  return std::make_shared<NullTestKernel>(wants_null);
}

std::shared_ptr<const Kernel> null_safe_kernel(std::shared_ptr<const Kernel> equal) {
  return std::make_shared<NullSafeKernel>(std::move(equal));
}

std::shared_ptr<const Kernel> field_kernel(size_t index) {
  return std::make_shared<FieldKernel>(index);
}

std::shared_ptr<const Kernel> membership_kernel(DataType type, const Exprs& candidates) {
  const auto is_literal = [](const Expr& candidate) { return candidate.is(Literal); };
  if (type.is_nested() || candidates.empty() || !std::ranges::all_of(candidates, is_literal)) {
    return nullptr;
  }
  ColumnBuilder values(type);
  for (const Expr& candidate : candidates) values.append(candidate.as(Literal)->value);
  return with_slot_type(type.storage(), [&]<class Slot>(Slot) -> std::shared_ptr<const Kernel> {
    return std::make_shared<MembershipKernel<Slot>>(values.finish());
  });
}

}  // namespace graft::interpreter

#include "graft/plugins/functions/aggregates/adapters.h"

#include <array>

#include "graft/algebra/data/column_builder.h"

namespace graft::functions {
namespace {

class Adapter : public Accumulator {
 public:
  explicit Adapter(AccumulatorPtr inner) : inner_(std::move(inner)) {}

  size_t state_size() const override { return inner_->state_size(); }
  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    inner_->update(arguments, states, arena);
  }
  void update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                  Arena& arena) const override {
    inner_->update_one(arguments, rows, state, arena);
  }
  void merge(States into, States from, Arena& arena) const override {
    inner_->merge(into, from, arena);
  }
  Column finish(States states) const override { return inner_->finish(states); }
  void save(const std::byte* state, std::string& out) const override { inner_->save(state, out); }
  void load(std::string_view saved, std::byte* state, Arena& arena) const override {
    inner_->load(saved, state, arena);
  }

 protected:
  const Accumulator& inner() const { return *inner_; }

 private:
  AccumulatorPtr inner_;
};

class NullOnOverflow final : public Adapter {
 public:
  NullOnOverflow(DataType result, AccumulatorPtr inner)
      : Adapter(std::move(inner)), result_(result) {}

  std::optional<RowCall> row_call() const override { return inner().row_call(); }

  Column finish(States states) const override {
    if (Column whole = attempt(states)) return whole;
    ColumnBuilder out(result_);
    for (size_t i = 0; i < states.size(); ++i) {
      const Column one = attempt({states.groups.subspan(i, 1), states.offset});
      one ? out.append(*one, 0) : out.append_null();
    }
    return out.finish();
  }

 private:
  Column attempt(States states) const {
    try {
      return inner().finish(states);
    } catch (const Error& error) {
      if (error.error_class().find("OVERFLOW") == std::string::npos) throw;
      return nullptr;
    }
  }

  DataType result_;
};

class Swapped final : public Adapter {
 public:
  using Adapter::Adapter;

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    inner().update(std::array{arguments[1], arguments[0]}, states, arena);
  }
  void update_one(std::span<const Column> arguments, size_t rows, std::byte* state,
                  Arena& arena) const override {
    inner().update_one(std::array{arguments[1], arguments[0]}, rows, state, arena);
  }
};

}  // namespace

AccumulatorPtr with_null_on_overflow(DataType result, AccumulatorPtr inner) {
  return std::make_shared<NullOnOverflow>(result, std::move(inner));
}

AccumulatorPtr with_swapped_arguments(AccumulatorPtr inner) {
  return std::make_shared<Swapped>(std::move(inner));
}

}  // namespace graft::functions

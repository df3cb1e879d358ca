#include "graft/algebra/interfaces/kernel.h"

#include <algorithm>
#include <string>

namespace graft {
namespace {

using detail::KernelCode;
using detail::SlotColumns;

bool is_constant(const Column& column) { return column->encoding == Encoding::constant; }

// Runs a struct's loop over columns in any encoding.
class SlotKernel final : public Kernel {
 public:
  SlotKernel(const KernelCode& code, Owner prepared, DataType result, bool lenient)
      : code_(code), prepared_(std::move(prepared)), result_(result), lenient_(lenient) {}

  KernelPtr lenient() const {
    return std::make_shared<SlotKernel>(code_, prepared_, result_, true);
  }

  Column run(std::span<const Column> arguments, size_t rows) const override {
    const auto varying = std::ranges::find_if_not(arguments, is_constant);
    if (varying == arguments.end() && rows > 0) {
      auto result = Pass(*this, arguments, 1, lenient_).run();
      result->encoding = Encoding::constant;
      result->size = rows;
      return result;
    }
    if (varying != arguments.end() && std::all_of(varying + 1, arguments.end(), is_constant)) {
      if (Column result = run_on_entries(arguments, varying - arguments.begin())) return result;
    }
    return Pass(*this, arguments, rows, lenient_).run();
  }

  std::optional<RowCall> row_call() const override {
    return RowCall{lenient_ ? code_.try_entry : code_.entry, prepared_.get(),
                   code_.erased.plain_size};
  }

 private:
  class Pass final : detail::KernelPass {
   public:
    Pass(const SlotKernel& kernel, std::span<const Column> arguments, size_t count, bool lenient)
        : kernel_(kernel),
          inputs_(arguments, arguments.size(), count),
          result_(new_column(kernel.result_, count)),
          lenient_(lenient) {
      slots = inputs_.slots();
      rows = count;
      skipped = inputs_.nulls();
    }

    std::shared_ptr<ColumnData> run() {
      results = result_->allocate_data<std::byte>(rows * slot_size(result_->type.storage()));
      if (skipped) {
        nulls_ = result_->allocate_nulls();
        std::copy_n(skipped, rows, nulls_);
      }
      kernel_.code_.loop(kernel_.prepared_.get(), *this);
      if (result_->type.storage() == Storage::string) {
        result_->share_strings(arena);
        for (const Column& input : inputs_.decoded()) {
          if (input->type.storage() == Storage::string) result_->share_strings(input);
        }
      }
      return std::move(result_);
    }

   private:
    void reject(size_t row, Status status) override {
      if (status == Status::failed && !lenient_) raise(row);
      if (!nulls_) {
        nulls_ = result_->allocate_nulls();
        std::fill_n(nulls_, rows, 0);
      }
      nulls_[row] = 1;
    }

    [[noreturn]] void raise(size_t row) const {
      const auto error = kernel_.code_.erased.error;
      if (!error) throw internal_error("A function failed, but has no `error` method.");
      Failure failure{.result = kernel_.result_};
      for (const Column& input : inputs_.decoded()) {
        failure.arguments.push_back(value_at(input, row));
      }
      throw error(kernel_.prepared_.get(), failure);
    }

    const SlotKernel& kernel_;
    SlotColumns inputs_;
    std::shared_ptr<ColumnData> result_;
    uint8_t* nulls_ = nullptr;
    bool lenient_;
  };

  // Computes each entry of a small dictionary once, and keeps the codes. Gives up if an entry fails
  // or gives NULL, since no row may use that entry.
  Column run_on_entries(std::span<const Column> arguments, size_t varying) const {
    const Column& coded = arguments[varying];
    if (coded->encoding != Encoding::dictionary || coded->dictionary->size * 2 > coded->size) {
      return nullptr;
    }
    absl::InlinedVector<Column, 4> entries(arguments.begin(), arguments.end());
    entries[varying] = coded->dictionary;
    Column computed = Pass(*this, entries, coded->dictionary->size, true).run();
    if (computed->nulls) return nullptr;
    auto result = std::make_shared<ColumnData>(*coded);
    result->type = result_;
    result->bounds.reset();
    result->dictionary = std::move(computed);
    return result;
  }

  const KernelCode& code_;
  Owner prepared_;
  DataType result_;
  bool lenient_;
};

class ColumnKernel final : public Kernel {
 public:
  explicit ColumnKernel(ColumnFunction function) : function_(std::move(function)) {}

  Column run(std::span<const Column> arguments, size_t rows) const override {
    absl::InlinedVector<Column, 4> plain;
    for (const Column& argument : arguments) plain.push_back(flatten(argument));
    return function_(plain, rows);
  }

 private:
  ColumnFunction function_;
};

// The try_ form of a kernel that can only throw: after an error, it takes the rows one by one.
Column run_leniently(const Kernel& kernel, DataType type, std::span<const Column> arguments,
                     size_t rows) {
  const auto attempt = [&](std::span<const Column> columns, size_t count) -> Column {
    try {
      return kernel.run(columns, count);
    } catch (const Error& error) {
      if (error.error_class().find("MEMORY") != std::string::npos) throw;
      return nullptr;
    }
  };
  if (Column whole = attempt(arguments, rows)) return whole;
  ColumnBuilder out(type);
  std::vector<Column> one(arguments.size());
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = 0; i < one.size(); ++i) one[i] = slice(arguments[i], row, 1);
    if (const Column result = attempt(one, 1)) {
      out.append(*result, 0);
    } else {
      out.append_null();
    }
  }
  return out.finish();
}

class DefinedFunction final : public ScalarFunction {
 public:
  DefinedFunction(std::string_view name, Resolve resolve, BindKernel bind)
      : name_(name), resolve_(std::move(resolve)), bind_(std::move(bind)) {}

  Signature resolve(std::span<const Expr> arguments) const override {
    return resolve_({name_, arguments});
  }
  KernelPtr bind(const Binding& binding) const override { return bind_(binding); }

 private:
  std::string name_;
  Resolve resolve_;
  BindKernel bind_;
};

}  // namespace

KernelPtr detail::make_kernel(const KernelCode& code, const void* prepared,
                              const Binding& binding) {
  Owner owner = prepared ? Owner(prepared, code.erased.destroy) : nullptr;
  code.erased.check(binding);
  return std::make_shared<SlotKernel>(code, std::move(owner), binding.result, false);
}

KernelPtr column_kernel(ColumnFunction function) {
  return std::make_shared<ColumnKernel>(std::move(function));
}

KernelPtr builder_kernel(const Binding& binding, Nulls nulls, RowFunction function) {
  return column_kernel([type = binding.result, nulls, function = std::move(function)](
                           std::span<const Column> arguments, size_t rows) {
    const SlotColumns strict(nulls == Nulls::give_null ? arguments : arguments.first(0), 0, rows);
    ColumnBuilder out(type);
    for (size_t row = 0; row < rows; ++row) {
      if (strict.nulls() && strict.nulls()[row]) {
        out.append_null();
      } else {
        function(out, arguments, row);
      }
    }
    return out.finish();
  });
}

KernelPtr try_form(const Binding& binding, KernelPtr kernel) {
  if (const auto* derived = dynamic_cast<const SlotKernel*>(kernel.get())) {
    return derived->lenient();
  }
  return column_kernel([type = binding.result, kernel = std::move(kernel)](
                           std::span<const Column> arguments, size_t rows) {
    return run_leniently(*kernel, type, arguments, rows);
  });
}

void define_function(Module& module, Names names, const Resolve& resolve, const BindKernel& bind) {
  for (const std::string_view name : names) {
    module.provide(name, std::make_shared<DefinedFunction>(name, resolve, bind));
  }
}

void define_try_function(Module& module, Names names, const Resolve& resolve,
                         const BindKernel& bind) {
  define_function(
      module, names,
      [resolve](const Arguments& arguments) {
        Signature signature = resolve(arguments);
        signature.gives_null |= signature.can_fail;
        signature.never_null &= !signature.can_fail;
        signature.can_fail = false;
        return signature;
      },
      [bind](const Binding& binding) { return try_form(binding, bind(binding)); });
}

}  // namespace graft

#include "graft/plugins/functions/numbers/rescale.h"

#include <algorithm>
#include <type_traits>

#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {

struct RescaleConstants {
  static constexpr bool plain = true;

  Error error(const Failure& failure) const {
    return purpose == Scaling::Purpose::round ? overflow("round", failure) : cast_error(failure);
  }

  Int128 divisor;
  Int128 factor;
  Int128 least;  // of the quotient
  Int128 most;
  Rounding rounding;
  Scaling::Purpose purpose;
  int64_t checked;  // 0 if every value of the argument's type fits
};

template <class From, class To>
struct Rescale : RescaleConstants {
  using Quotient = std::conditional_t<std::is_same_v<From, Int128>, Int128, int64_t>;

  [[gnu::always_inline]] Quotient divide(From x) const {
    if (divisor == 1) return x;
    if (sizeof(From) >= sizeof(int32_t) && fits_int64(x) && fits_int64(divisor)) {
      return divide_rounding(static_cast<int64_t>(x), static_cast<int64_t>(divisor), rounding);
    }
    return static_cast<Quotient>(wide_quotient(x, divisor, rounding));
  }

  Status operator()(To& out, From x) const {
    const Quotient quotient = divide(x);
    if (checked != 0 &&
        (quotient < static_cast<Quotient>(least) || quotient > static_cast<Quotient>(most))) {
      return Status::failed;
    }
    out = static_cast<To>(static_cast<To>(quotient) * static_cast<To>(factor));
    return Status::ok;
  }
};

namespace {

struct Range {
  Int128 least;
  Int128 most;
};

Range range_of(DataType type) {
  if (type.is(TypeId::decimal)) return {-largest_unscaled(type), largest_unscaled(type)};
  return with_integer(type, []<class T>(T) { return Range{lowest<T>, highest<T>}; });
}

}  // namespace

KernelPtr bind_rescale(const Binding& binding, const Scaling& scaling) {
  const DataType from = argument_type(binding, 0);
  const Range input = range_of(from);
  const Range output = range_of(binding.result);
  const Range quotient{wide_quotient(input.least, scaling.divisor, scaling.rounding),
                       wide_quotient(input.most, scaling.divisor, scaling.rounding)};
  const Range allowed{std::max(quotient.least, output.least / scaling.factor),
                      std::min(quotient.most, output.most / scaling.factor)};
  const RescaleConstants constants{
      .divisor = scaling.divisor,
      .factor = scaling.factor,
      .least = allowed.least,
      .most = allowed.most,
      .rounding = scaling.rounding,
      .purpose = scaling.purpose,
      .checked = allowed.least != quotient.least || allowed.most != quotient.most};
  return with_exact(from, [&]<class From>(From) {
    return with_exact(binding.result, [&]<class To>(To) {
      return make_kernel(binding, Rescale<From, To>{constants});
    });
  });
}

}  // namespace graft::functions

// sequence(start, stop[, step]), of integers, dates or timestamps.

#include "graft/algebra/data/calendar_interval.h"
#include "graft/algebra/data/coercion.h"
#include "graft/plugins/functions/collections/families.h"
#include "graft/plugins/functions/collections/lists.h"
#include "graft/plugins/functions/datetime/clock.h"
#include "graft/plugins/functions/slot_types.h"

namespace graft::functions {
namespace {

using enum TypeId;

Signature resolve_sequence(const Arguments& arguments) {
  arguments.expect_count(2, 3);
  DataType type = common_type(arguments.type(0), arguments.type(1));
  DataType step = arguments.size() == 3 ? arguments.type(2) : DataType(null);
  if (type && !type.is_datetime()) step = type = common_type(type, step);
  if (type && type.is_datetime() && step.is(null)) step = day_time_interval;
  if (!type || !(type.is_integral() ||
                 (type.is_datetime() && (step.is_interval() || is_calendar_interval(step))))) {
    arguments.reject_all("SEQUENCE_WRONG_INPUT_TYPES");
  }
  std::vector parameters = {type, type, step};
  parameters.resize(arguments.size());
  return {.parameters = std::move(parameters), .result = DataType::array(type)};
}

int64_t integer_at(const Column& column, size_t row) {
  return with_integer(column->type, [&]<class T>(T) { return int64_t{column->slots<T>()[row]}; });
}

constexpr int64_t average_month = 2'629'746 * micros_per_second;

struct Steps {
  int64_t start;
  int64_t stop;
  // The step. That of integers is all in `rest`; for times, that holds microseconds.
  int64_t months = 0;
  int64_t days = 0;
  int64_t rest = 0;

  Int128 usual_step() const {
    return Int128{months} * average_month + Int128{days} * micros_per_day + rest;
  }
};

Steps with_step(int64_t start, int64_t stop, const Column& steps, size_t row) {
  if (is_calendar_interval(steps->type)) {
    const auto step = CalendarInterval::from_bytes(steps->slots<StringRef>()[row].view());
    return {start, stop, step.months, step.days, step.micros};
  }
  const int64_t step = integer_at(steps, row);
  if (steps->type.is(year_month_interval)) return {start, stop, step};
  if (steps->type.is_integral()) return {start, stop, 0, 0, step};
  return {start, stop, 0, step / micros_per_day, step % micros_per_day};
}

class Sequence {
 public:
  explicit Sequence(const Binding& binding)
      : type_(binding.result), clock_(type_.element(), binding.settings) {}

  Column operator()(Columns arguments, size_t rows) const {
    size_t total = 0;
    const Column lists = compute_each<ListRange>(type_, arguments, rows, [&](size_t row) {
      const size_t count = length(steps_at(arguments, row));
      check_array_size(total += count);
      return ListRange{static_cast<uint32_t>(total - count), static_cast<uint32_t>(count)};
    });
    auto elements = new_column(type_.element(), total);
    with_integer(type_.element(), [&]<class T>(T) {
      T* out = elements->allocate_data<T>(total);
      for (size_t row = 0; row < rows; ++row) {
        if (!lists->is_null(row)) fill(steps_at(arguments, row), out, list_at(lists, row));
      }
    });
    return with_elements(lists, type_, elements);
  }

 private:
  bool of_integers() const { return type_.element().is_integral(); }
  bool of_dates() const { return type_.element().is(date); }

  Steps steps_at(Columns arguments, size_t row) const {
    const int64_t start = integer_at(arguments[0], row);
    const int64_t stop = integer_at(arguments[1], row);
    if (arguments.size() == 2) {
      const int64_t one = start <= stop ? 1 : -1;
      return of_integers() ? Steps{start, stop, 0, 0, one} : Steps{start, stop, 0, one};
    }
    const Steps steps = with_step(start, stop, arguments[2], row);
    const Int128 step = steps.usual_step();
    if (start != stop && (step == 0 || (step > 0) != (start < stop))) {
      throw Error("INVALID_PARAMETER_VALUE.STEP",
                  "The step of a sequence must lead from its start to its stop.");
    }
    if (of_dates() && steps.months == 0 && steps.days == 0) {
      throw Error("INVALID_PARAMETER_VALUE.STEP", "A sequence of dates steps by a day or more.");
    }
    return steps;
  }

  // Months and whole days are counted on the wall clock. Dates come in microseconds.
  Int128 moment(const Steps& steps, int64_t i) const {
    const Int128 local =
        of_dates() ? Int128{steps.start} * micros_per_day : Int128{clock_.to_local(steps.start)};
    const auto day = static_cast<int64_t>(of_dates() ? steps.start : day_of(int64_t(local)));
    const Int128 days = add_months(day, i * steps.months) - day + Int128{steps.days} * i;
    const Int128 rest = Int128{steps.rest} * i;
    const Int128 moved = local + days * micros_per_day;
    if (of_dates() || moved != static_cast<int64_t>(moved)) return moved + rest;
    return clock_.from_local(static_cast<int64_t>(moved), steps.start) + rest;
  }

  size_t length(const Steps& steps) const {
    if (steps.start == steps.stop) return 1;
    const int64_t scale = of_dates() ? micros_per_day : 1;
    const Int128 stop = Int128{steps.stop} * scale;
    const Int128 step = steps.usual_step();
    const Int128 estimate = (stop - Int128{steps.start} * scale) / step + 1;
    check_array_size(estimate);
    auto count = static_cast<int64_t>(estimate);
    if (of_integers()) return count;
    const auto is_within = [&](int64_t i) {
      return step > 0 ? moment(steps, i) <= stop : moment(steps, i) >= stop;
    };
    while (is_within(count)) ++count;
    while (count > 1 && !is_within(count - 1)) --count;
    return count;
  }

  template <class T>
  void fill(const Steps& steps, T* elements, ListRange range) const {
    T* out = elements + range.offset;
    if (of_integers()) {
      for (uint64_t i = 0; i < range.size; ++i)
        out[i] = static_cast<T>(steps.start + i * steps.rest);
      return;
    }
    for (int64_t i = 0; i < range.size; ++i) {
      const Int128 micros = moment(steps, i);
      const Int128 day = micros / micros_per_day - (micros % micros_per_day < 0 ? 1 : 0);
      out[i] = static_cast<T>(of_dates() ? day : micros);
    }
  }

  DataType type_;
  Clock clock_;
};

}  // namespace

void define_sequence(Module& module) {
  define_function(module, {"sequence"}, resolve_sequence,
                  [](const Binding& binding) { return column_kernel(Sequence(binding)); });
}

}  // namespace graft::functions

#pragma once

// The procedural side of a DataFrame: its rows as C++ objects.
//
//   auto words = messages.where(messages["lang"] == "en").select("text").as<std::string>()
//                    .flat_map(split_into_words)
//                    .map([](std::string word) { return std::pair(std::move(word), 1); })
//                    .reduce_by_key(std::plus());
//   words.frame().order_by(fn::desc("_2")).show();

#include <absl/container/flat_hash_map.h>

#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "graft/algebra/plans/procedure.h"
#include "graft/session/frame/data_frame.h"
#include "graft/session/native/rows.h"

namespace graft {
namespace native {

template <class T>
using Take = std::function<void(std::vector<T> objects)>;
// Sets up the steps so far for one partition, to end in `take`.
template <class T>
using Steps = std::function<PartitionRun(Take<T> take)>;

DataFrame conformed(const DataFrame& rows, const RowShape& shape);
DataFrame through(const DataFrame& rows, const Schema& output, Procedure::Start start);
// Shares the rows out by their first column.
DataFrame by_key(const DataFrame& pairs);

// Passes objects on a few batches at a time, however many one call of a function gives.
template <class T>
struct Outbox {
  const Take<T>& take;
  std::vector<T> objects{};

  void push_back(T object) {
    objects.push_back(std::move(object));
    if (objects.size() >= 2 * batch_capacity) flush();
  }
  void flush() { take(std::exchange(objects, {})); }
};

void append(auto& all, std::ranges::range auto&& more) {
  for (auto&& one : more) {
    if constexpr (std::is_lvalue_reference_v<decltype(more)> ||
                  std::ranges::view<std::remove_cvref_t<decltype(more)>>) {
      all.push_back(one);
    } else {
      all.push_back(std::move(one));
    }
  }
}

// As in SQL, all NaNs are one key.
struct HashKey {
  template <class Key>
  size_t operator()(const Key& key) const {
    if constexpr (std::floating_point<Key>) {
      if (std::isnan(key)) return 0;
    }
    return absl::HashOf(key);
  }
};
struct SameKey {
  template <class Key>
  bool operator()(const Key& a, const Key& b) const {
    if constexpr (std::floating_point<Key>) {
      if (std::isnan(a)) return std::isnan(b);
    }
    return a == b;
  }
};

}  // namespace native

// Lazy and immutable, like a DataFrame. Its steps run in the pipeline of the operators before and
// after them, on several threads at once, and hand objects to each other as they are: only those
// that meet a DataFrame need a SQL type.
template <class T>
class Dataset {
 public:
  Dataset(DataFrame source, native::Steps<T> steps)
      : source_(std::move(source)), steps_(std::move(steps)) {}

  template <std::invocable<T> F>
  auto map(F f) const {
    using U = std::decay_t<std::invoke_result_t<F, T>>;
    return each<U>(
        [f](T&& object, auto& out) { out.push_back(std::invoke(f, std::move(object))); });
  }
  template <std::predicate<const T&> F>
  Dataset filter(F keeps) const {
    return each<T>([keeps](T&& object, auto& out) {
      if (std::invoke(keeps, std::as_const(object))) out.push_back(std::move(object));
    });
  }
  // `f` gives a range.
  template <std::invocable<const T&> F>
  auto flat_map(F f) const {
    using U = std::ranges::range_value_t<std::invoke_result_t<F, const T&>>;
    return each<U>(
        [f](T&& object, auto& out) { native::append(out, std::invoke(f, std::as_const(object))); });
  }
  // `f` takes the std::vector<T> of a partition that has rows, and gives another vector.
  template <std::invocable<std::vector<T>> F>
  auto map_partitions(F f) const {
    using U = typename std::invoke_result_t<F, std::vector<T>>::value_type;
    return folded<U, std::vector<T>>(
        [](std::vector<T>& all, T&& object) { all.push_back(std::move(object)); },
        [f](std::vector<T>&& all) { return all.empty() ? std::vector<U>() : f(std::move(all)); });
  }

  // Of a Dataset of pairs: one pair for each key, which Abseil can hash. `f` combines two values,
  // and is associative and commutative.
  auto reduce_by_key(auto f) const {
    return native::by_key(reduce_each_partition(f).frame())
        .template as<T>()
        .reduce_each_partition(f);
  }

  // Back to columns.
  DataFrame frame() const {
    const auto start = [steps = steps_](uint64_t /*partition*/, Procedure::Emit emit) {
      return steps([emit](const std::vector<T>& objects) { native::write_rows(objects, emit); });
    };
    return native::through(source_, native::shape_of<T>().schema, start);
  }

  // Actions.
  std::vector<T> collect() const {
    std::mutex mutex;
    std::multimap<uint64_t, std::vector<T>> chunks;
    size_t size = 0;
    run([&](uint64_t partition, std::vector<T> objects) {
      const std::scoped_lock lock(mutex);
      size += chunks.emplace(partition, std::move(objects))->second.size();
    });
    std::vector<T> all;
    all.reserve(size);
    for (auto& [partition, objects] : chunks) native::append(all, std::exchange(objects, {}));
    return all;
  }
  // `f` combines two objects, and is associative. Absent if there are none.
  std::optional<T> reduce(auto f) const {
    const auto add = [f](std::optional<T>& total, T&& object) {
      total = total ? T(f(*std::move(total), std::move(object))) : std::move(object);
    };
    const auto partials = folded<T, std::optional<T>>(add, [](std::optional<T>&& total) {
      std::vector<T> one;
      if (total) one.push_back(*std::move(total));
      return one;
    });
    std::optional<T> total;
    for (auto&& partial : partials.collect()) {
      as_user_code("dataset", [&] { add(total, std::move(partial)); });
    }
    return total;
  }
  uint64_t count() const {
    return map([](const T&) { return uint64_t{1}; }).reduce(std::plus()).value_or(0);
  }

 private:
  template <class U>
  Dataset<U> each(auto step) const {
    return {source_, [steps = steps_, step](native::Take<U> take) {
              return steps([step, take = std::move(take)](std::vector<T> objects) {
                native::Outbox<U> out{take};
                out.objects.reserve(objects.size());
                for (auto&& object : objects) step(std::move(object), out);
                out.flush();
              });
            }};
  }

  // Adds each object of a partition to a State, from which `result` makes the objects that go on.
  template <class U, class State>
  Dataset<U> folded(auto add, auto result) const {
    return {source_, [steps = steps_, add, result](native::Take<U> take) {
              const auto state = std::make_shared<State>();
              PartitionRun run = steps([add, state](std::vector<T> objects) {
                for (auto&& object : objects) add(*state, std::move(object));
              });
              run.finish = [finish = std::move(run.finish), state, result, take = std::move(take)] {
                finish();
                take(result(std::move(*state)));
              };
              return run;
            }};
  }

  Dataset reduce_each_partition(auto f) const {
    using Totals = absl::flat_hash_map<typename T::first_type, typename T::second_type,
                                       native::HashKey, native::SameKey>;
    return folded<T, Totals>(
        [f](Totals& totals, T&& pair) {
          const auto [total, is_new] =
              totals.try_emplace(std::move(pair.first), std::move(pair.second));
          if (!is_new) total->second = f(std::move(total->second), std::move(pair.second));
        },
        [](Totals&& totals) { return std::vector<T>(totals.begin(), totals.end()); });
  }

  void run(const auto& take) const {
    const auto start = [&](uint64_t partition, const Procedure::Emit& /*emit*/) {
      return steps_([&take, partition](std::vector<T> some) { take(partition, std::move(some)); });
    };
    native::through(source_, {}, start).collect();
  }

  DataFrame source_;
  native::Steps<T> steps_;
};

template <class T>
Dataset<T> DataFrame::as() const {
  return {native::conformed(*this, native::shape_of<T>()), [](native::Take<T> take) {
            return PartitionRun{[take = std::move(take)](const Batch& batch) {
              take(native::read_rows<T>(batch));
            }};
          }};
}

template <class T>
std::vector<T> DataFrame::collect() const {
  return as<T>().collect();
}

}  // namespace graft

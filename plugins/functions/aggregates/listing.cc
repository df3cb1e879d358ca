// listagg and string_agg.

#include <algorithm>
#include <numeric>
#include <vector>

#include "graft/algebra/data/text.h"
#include "graft/algebra/interfaces/accumulator.h"
#include "graft/plugins/functions/aggregates/constants.h"
#include "graft/plugins/functions/aggregates/packed.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/strings/string_writer.h"

namespace graft::functions {
namespace {

// After the text and the delimiter, each key of WITHIN GROUP has three arguments: itself, whether
// it ascends, and whether NULLs come first.
constexpr size_t first_key = 2;
constexpr size_t per_key = 3;

// A state holds each row's text and keys.
class Listing final : public ListAccumulator {
 public:
  explicit Listing(const Binding& binding) : ListAccumulator(binding.result) {
    const auto& arguments = binding.arguments;
    if (const Value* delimiter = arguments.size() > 1 ? constant_value(arguments[1]) : nullptr) {
      delimiter_ = cast_text(*delimiter, binding.settings.time_zone());
    }
    for (size_t i = first_key; i < arguments.size(); i += per_key) {
      keys_.push_back({type_of(arguments[i]), constant_value(arguments[i + 1])->boolean(),
                       constant_value(arguments[i + 2])->boolean()});
    }
  }

  void update(std::span<const Column> arguments, States states, Arena& arena) const override {
    std::string packed;
    for (size_t row = 0; row < states.size(); ++row) {
      if (arguments[0]->is_null(row)) continue;
      packed.clear();
      pack_row(*arguments[0], row, packed);
      for (size_t i = first_key; i < arguments.size(); i += per_key)
        pack_row(*arguments[i], row, packed);
      bytes_at(states[row]).append(packed, arena);
    }
  }

  Column finish(States states) const override {
    ColumnBuilder unpacked(result());
    std::vector<ColumnBuilder> unpacked_keys;
    for (const Key& key : keys_) unpacked_keys.emplace_back(key.type);
    std::vector<size_t> starts{0};
    for (size_t i = 0; i < states.size(); ++i) {
      for (std::string_view bytes = bytes_at(states[i]).view(); !bytes.empty();) {
        unpack_row(bytes, unpacked);
        for (ColumnBuilder& key : unpacked_keys) unpack_row(bytes, key);
      }
      starts.push_back(unpacked.size());
    }
    const Column texts = unpacked.finish();
    std::vector<Column> keys;
    for (ColumnBuilder& key : unpacked_keys) keys.push_back(key.finish());

    ColumnBuilder out(result());
    std::vector<size_t> rows;
    std::string joined;
    for (size_t i = 0; i < states.size(); ++i) {
      rows.resize(starts[i + 1] - starts[i]);
      std::iota(rows.begin(), rows.end(), starts[i]);
      if (!keys.empty()) {
        std::ranges::stable_sort(rows, [&](size_t a, size_t b) { return precedes(keys, a, b); });
      }
      joined.clear();
      for (const size_t row : rows) {
        if (row != rows[0]) joined += delimiter_;
        joined += texts->slots<StringRef>()[row].view();
        if (joined.size() > StringRef::max_size) throw MayGrowTooLong::error({});
      }
      rows.empty() ? out.append_null() : out.append_string(joined);
    }
    return out.finish();
  }

 private:
  struct Key {
    DataType type;
    bool ascending;
    bool nulls_first;
  };

  bool precedes(std::span<const Column> keys, size_t a, size_t b) const {
    for (size_t i = 0; i < keys.size(); ++i) {
      const ColumnData& key = *keys[i];
      if (key.is_null(a) != key.is_null(b)) return key.is_null(a) == keys_[i].nulls_first;
      const std::weak_ordering order = compare_rows(key, a, key, b);
      if (std::is_neq(order)) return std::is_lt(order) == keys_[i].ascending;
    }
    return false;
  }

  std::string delimiter_;
  std::vector<Key> keys_;
};

Signature resolve_listing(const Arguments& arguments) {
  arguments.expect_count(1, Arguments::any_number);
  if (arguments.size() > 1)
    arguments.expect_count(arguments.size() - (arguments.size() - first_key) % per_key);
  std::vector<DataType> parameters = arguments.types();
  const DataType type = parameters[0] == TypeId::binary ? TypeId::binary : TypeId::string;
  parameters[0] = arguments.as(0, type);
  if (arguments.size() > 1 && !constant_argument(arguments, 1).is_null()) {
    if ((parameters[1] == TypeId::binary) != (type == TypeId::binary))
      arguments.reject_all("DATA_DIFF_TYPES");
    arguments.as(1, type);
  }
  for (size_t i = first_key; i < arguments.size(); i += per_key) {
    arguments.as_orderable(i);
    arguments.constant(i + 1, TypeId::boolean);
    arguments.constant(i + 2, TypeId::boolean);
  }
  return {.parameters = std::move(parameters), .result = type, .gives_null = true};
}

}  // namespace

void define_listing(Module& module) {
  define_aggregate(module, {"listagg", "string_agg"}, resolve_listing,
                   [](const Binding& binding) { return std::make_shared<Listing>(binding); });
}

}  // namespace graft::functions

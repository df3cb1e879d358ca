#include "graft/plugins/json/inference.h"

#include <algorithm>

#include "graft/plugins/json/keys.h"
#include "graft/plugins/json/numbers.h"

namespace graft::json {
namespace {

enum Seen : uint16_t {
  booleans = 1 << 0,
  bigints = 1 << 1,
  decimals = 1 << 2,
  doubles = 1 << 3,
  strings = 1 << 4,
  timestamps = 1 << 5,
  arrays = 1 << 6,
  objects = 1 << 7,
  empty_strings = 1 << 8,
  numbers = bigints | decimals | doubles,
};

// More than any decimal has.
constexpr int64_t too_many_digits = DataType::max_precision + 1;

// What the numbers in one place need.
struct NumberRange {
  void widen(Digits more) {
    digits.whole = std::max(digits.whole, more.whole);
    digits.scale = std::max(digits.scale, more.scale);
  }

  DataType type(uint16_t seen, const InferenceRules& rules) const {
    if (seen == bigints) return TypeId::bigint;
    constexpr int64_t bigint_digits = 20;
    const int64_t precision =
        std::max(digits.whole, (seen & bigints) != 0 ? bigint_digits : 0) + digits.scale;
    const bool needs_digits = rules.keeps_everything && !all_fit_double;
    if (!needs_digits && ((seen & doubles) != 0 || precision >= too_many_digits)) {
      return TypeId::float64;
    }
    if (digits.whole + digits.scale >= too_many_digits) return TypeId::string;
    return DataType::decimal(static_cast<int>(std::min(precision, too_many_digits - 1)),
                             static_cast<int>(digits.scale));
  }

  Digits digits;
  bool all_fit_double = true;
};

}  // namespace

// All that was seen in one place: at the top, under one key, or in the arrays of one place.
struct TypeGuess::Shape {
  struct Members {
    Shape& named(std::string_view key) { return at(keys.add(key)); }
    Shape& at(uint32_t number) {
      return number == shapes.size() ? shapes.emplace_back() : shapes[number];
    }

    Keys keys;
    std::vector<Shape> shapes;
  };

  [[gnu::always_inline]] void see(const Item& item, const InferenceRules& rules) {
    if (item.kind == Kind::string) return see_string(item.text, rules);
    if (item.kind >= Kind::array) return see_inside(item, rules);
    if (item.kind == Kind::null) return;
    if (rules.primitives_as_string || item.kind == Kind::boolean) {
      seen |= rules.primitives_as_string ? strings : booleans;
      return;
    }
    see_number(item, rules);
  }

  void see_inside(const Item& item, const InferenceRules& rules) {
    if (item.kind == Kind::array) {
      Shape& inside = element();
      for (const Item& part : item) inside.see(part, rules);
      return;
    }
    Members& inside = members();
    uint32_t number = Keys::none;
    for (const Item& member : item) {
      number = inside.keys.follow(member.key, number);
      inside.at(number).see(member, rules);
    }
  }

  [[gnu::always_inline]] void see_string(std::string_view text, const InferenceRules& rules) {
    if (text.empty()) {
      seen |= empty_strings;
    } else if (!rules.prefers_decimal && !rules.infer_timestamp) {
      seen |= strings;
    } else if ((seen & strings) == 0) {
      see_spelling(text, rules);
    }
  }

  void see_spelling(std::string_view text, const InferenceRules& rules) {
    if (rules.prefers_decimal && kind_of_number(text, {.leading_zeros = !rules.keeps_everything})) {
      const Digits digits = digits_of(text);
      if (digits.whole + digits.scale < too_many_digits) {
        // A DOUBLE is not read from a string.
        range.all_fit_double = false;
        range.widen(digits);
        seen |= decimals;
        return;
      }
    }
    const bool is_time = rules.infer_timestamp && rules.temporal.parse(text, TypeId::timestamp);
    seen |= is_time ? timestamps : strings;
  }

  [[gnu::always_inline]] void see_number(const Item& item, const InferenceRules& rules) {
    constexpr int64_t always_fits = 15;
    const int64_t size = std::ssize(item.text);
    const int64_t sign = item.text[0] == '-' ? 1 : 0;
    if (item.kind == Kind::integer) {
      seen |= size <= always_fits || integer_value(item) ? bigints : decimals;
      range.widen({size - sign, 0});
    } else if (item.point != 0) {
      seen |= rules.prefers_decimal ? decimals : doubles;
      range.widen({item.text[sign] == '0' ? 0 : item.point - sign, size - item.point - 1});
    } else {
      return see_rare_real(item, rules);
    }
    if (size > always_fits && range.all_fit_double) range.all_fit_double = fits_double(item);
  }

  void see_rare_real(const Item& item, const InferenceRules& rules) {
    const bool is_finite = !is_non_number(item.text);
    seen |= rules.prefers_decimal && is_finite ? decimals : doubles;
    range.widen(is_finite ? digits_of(item.text) : Digits{too_many_digits, 0});
    if (is_finite && range.all_fit_double) range.all_fit_double = fits_double(item);
  }

  void merge(Shape other) {
    if (seen == 0) {
      *this = std::move(other);
      return;
    }
    if (other.in_arrays) element().merge(std::move(*other.in_arrays));
    for (size_t i = 0; other.in_objects && i < other.in_objects->keys.size(); ++i) {
      members().named(other.in_objects->keys.name(i)).merge(std::move(other.in_objects->shapes[i]));
    }
    seen |= other.seen;
    range.widen(other.range.digits);
    range.all_fit_double &= other.range.all_fit_double;
  }

  // False for what holds no data, and is left out. Any JSON value can be read as a string.
  DataType type(const InferenceRules& rules) const {
    const uint16_t kinds = rules.keeps_everything ? seen : seen & ~empty_strings;
    if (kinds == 0) return rules.drop_empty_fields ? DataType() : TypeId::string;
    if (kinds == booleans) return TypeId::boolean;
    if (kinds == timestamps) return TypeId::timestamp;
    if ((kinds & ~numbers) == 0) return range.type(kinds, rules);
    if (kinds == objects) return struct_type(rules);
    if (kinds != arrays) return TypeId::string;
    const DataType inside = in_arrays->type(rules);
    return inside ? DataType::array(inside) : inside;
  }

  DataType struct_type(const InferenceRules& rules) const {
    Schema fields;
    for (size_t i = 0; i < in_objects->keys.size(); ++i) {
      const std::string_view name = in_objects->keys.name(i);
      const DataType kept = in_objects->shapes[i].type(rules);
      if (kept && (rules.keeps_everything || !name.empty())) {
        fields.push_back({std::string(name), kept});
      }
    }
    std::ranges::sort(fields, {}, &Field::name);
    return fields.empty() ? DataType() : DataType::structure(std::move(fields));
  }

  Shape& element() {
    seen |= arrays;
    if (!in_arrays) in_arrays = std::make_unique<Shape>();
    return *in_arrays;
  }

  Members& members() {
    seen |= objects;
    if (!in_objects) in_objects = std::make_unique<Members>();
    return *in_objects;
  }

  uint16_t seen = 0;
  NumberRange range;
  std::unique_ptr<Shape> in_arrays;
  std::unique_ptr<Members> in_objects;
};

InferenceRules::InferenceRules(const Options& options, absl::TimeZone zone, bool keeps_everything)
    : temporal(options, zone),
      keeps_everything(keeps_everything),
      primitives_as_string(options.flag("primitivesasstring", false)),
      prefers_decimal(options.flag("prefersdecimal", false)),
      infer_timestamp(options.flag("infertimestamp", false)),
      drop_empty_fields(options.flag("dropfieldifallnull", false)) {}

TypeGuess::TypeGuess(const InferenceRules& rules)
    : rules_(&rules), root_(std::make_unique<Shape>()) {}
TypeGuess::TypeGuess(TypeGuess&&) noexcept = default;
TypeGuess::~TypeGuess() = default;

void TypeGuess::see(const Item& value) { root_->see(value, *rules_); }
void TypeGuess::see_text_field(std::string_view key) {
  root_->members().named(key).seen |= strings;
}
void TypeGuess::merge(TypeGuess other) { root_->merge(std::move(*other.root_)); }

DataType TypeGuess::best() const {
  if (const DataType type = root_->type(*rules_)) return type;
  const DataType empty = DataType::structure({});
  if (root_->seen == arrays) {
    return DataType::array(root_->in_arrays->seen == objects ? empty : TypeId::string);
  }
  return root_->seen == objects ? empty : TypeId::string;
}

}  // namespace graft::json

// Functions that take a string character by character.

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <utf8proc.h>

#include <numeric>

#include "graft/algebra/interfaces/parameter_names.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/row_arguments.h"
#include "graft/plugins/functions/strings/code_points.h"
#include "graft/plugins/functions/strings/string_writer.h"

namespace graft::functions {
namespace {

using enum TypeId;

struct FirstCode {
  Status operator()(int32_t& out, std::string_view text) const {
    out = text.empty() ? 0 : take_code(text);
    if (out < 0) out = replacement_code;
    return Status::ok;
  }
};

struct Latin1Character {
  Status operator()(StringRef& out, int64_t code) const {
    std::string text;
    if (code >= 0) append_code(static_cast<int32_t>(code & 0xFF), text);
    out = StringRef(text);
    return Status::ok;
  }
};

struct Spaces {
  Status operator()(StringRef& out, Arena& arena, int32_t count) const {
    const size_t size = std::max(count, 0);
    StringWriter writer(arena, size);
    std::fill_n(writer.extend(size), size, ' ');
    out = writer.finish();
    return Status::ok;
  }
};

struct Quote {
  Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    out = arena.copy("'" + absl::StrReplaceAll(text, {{"'", "\\'"}}) + "'");
    return Status::ok;
  }
};

struct FindInSet {
  Status operator()(int32_t& out, std::string_view wanted, std::string_view list) const {
    for (const std::string_view item : absl::StrSplit(list, ',')) {
      ++out;
      if (item == wanted) return Status::ok;
    }
    out = 0;
    return Status::ok;
  }
};

struct LuhnCheck {
  Status operator()(bool& out, std::string_view digits) const {
    size_t sum = 0;
    for (size_t i = 0; i < digits.size(); ++i) {
      if (!absl::ascii_isdigit(digits[i])) return Status::ok;
      const int term = (digits[i] - '0') * ((digits.size() - i) % 2 == 0 ? 2 : 1);
      sum += term / 10 + term % 10;
    }
    out = !digits.empty() && sum % 10 == 0;
    return Status::ok;
  }
};

struct Soundex {
  Status operator()(StringRef& out, std::string_view text) const {
    if (text.empty() || !absl::ascii_isalpha(text[0])) {
      out = StringRef(text);
      return Status::ok;
    }
    // Equal sounds count twice if a 0 parts them, but not if a dash does.
    const auto sound_of = [](char c) {
      return absl::ascii_isalpha(c) ? "0123012-02245501262301-202"[absl::ascii_toupper(c) - 'A']
                                    : '0';
    };
    std::string code(1, absl::ascii_toupper(text[0]));
    char previous = sound_of(text[0]);
    for (const char letter : text.substr(1)) {
      const char sound = sound_of(letter);
      if (sound == '-') continue;
      if (sound != '0' && sound != previous) code += sound;
      previous = sound;
    }
    code.resize(4, '0');
    out = StringRef(code);
    return Status::ok;
  }
};

// What translate puts for each character. The first mention of one counts.
class Translation {
 public:
  Translation(std::string_view from, std::string_view to) {
    while (!from.empty()) {
      const int32_t code = take_code(from);
      const int32_t target = to.empty() ? 0 : take_code(to);
      targets_.try_emplace(code, target == 0 ? dropped : target);
    }
    for (int32_t code = 0; code < std::ssize(ascii_); ++code) ascii_[code] = target_of(code);
  }

  Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    absl::InlinedVector<char, 256> bytes(text.size() * U8_MAX_LENGTH);
    size_t size = 0;
    while (!text.empty()) {
      const int32_t code = take_code(text);
      const int32_t target =
          code >= 0 && code < std::ssize(ascii_) ? ascii_[code] : target_of(code);
      if (target != dropped)
        U8_APPEND_UNSAFE(bytes.data(), size, target < 0 ? replacement_code : target);
    }
    out = arena.copy({bytes.data(), size});
    return Status::ok;
  }

 private:
  static constexpr int32_t dropped = INT32_MAX;

  int32_t target_of(int32_t code) const {
    const auto found = targets_.find(code);
    return found == targets_.end() ? code : found->second;
  }

  absl::flat_hash_map<int32_t, int32_t> targets_;
  std::array<int32_t, 128> ascii_{};
};

struct TranslateVarying {
  Status operator()(StringRef& out, Arena& arena, std::string_view text, std::string_view from,
                    std::string_view to) const {
    return Translation(from, to)(out, arena, text);
  }
};

KernelPtr bind_translate(const Binding& binding) {
  const Value* from = constant_value(binding.arguments[1]);
  const Value* to = constant_value(binding.arguments[2]);
  if (!from || !to) return kernel_of<TranslateVarying>(binding);
  return make_kernel(binding, Translation(from->bytes(), to->bytes()));
}

void levenshtein(ColumnBuilder& out, RowArguments in) {
  absl::InlinedVector<int32_t, 64> codes;
  for (std::string_view text = in.text(1); !text.empty();) codes.push_back(take_code(text));
  // From what has been read of the first text to each prefix of the second.
  absl::InlinedVector<int32_t, 64> distances(codes.size() + 1);
  std::iota(distances.begin(), distances.end(), 0);
  const int32_t limit = in.integer(2, INT32_MAX);
  for (std::string_view text = in.text(0); !text.empty();) {
    const int32_t code = take_code(text);
    int32_t diagonal = distances[0]++;
    int32_t* cells = distances.data();
    for (const int32_t other : codes) {
      const int32_t best =
          std::min({cells[0] + 1, cells[1] + 1, diagonal + (code == other ? 0 : 1)});
      diagonal = std::exchange(*++cells, best);
    }
    if (in.size() > 2 && std::ranges::min(distances) > limit) break;
  }
  const int32_t distance = distances.back() > limit ? -1 : distances.back();
  out.append_slot(&distance);
}

// The argument that stands in for a character. Spark sees no letter or digit beyond U+FFFF.
size_t mask_argument(int32_t code) {
  const auto category = code > 0xFFFF ? UTF8PROC_CATEGORY_CS : utf8proc_category(code);
  if (category == UTF8PROC_CATEGORY_LU) return 1;
  if (category == UTF8PROC_CATEGORY_LL) return 2;
  return category == UTF8PROC_CATEGORY_ND ? 3 : 4;
}

void mask(ColumnBuilder& out, RowArguments in) {
  if (in.is_null(0)) return out.append_null();
  std::array<std::string_view, 5> masks = {"", "X", "x", "n", ""};  // an empty one keeps
  for (size_t i = 1; i < in.size(); ++i) {
    masks[i] = in.is_null(i) ? "" : in.text(i);
    if (!in.is_null(i) && count_utf16_units(masks[i]) != 1) {
      throw Error("DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE",
                  fmt::format("Argument {} of `mask` must be one character.", i + 1));
    }
  }
  std::string masked;
  for (std::string_view text = in.text(0); !text.empty();) {
    const int32_t code = take_code(text);
    const std::string_view replacement = masks[mask_argument(code)];
    if (replacement.empty()) append_code(code, masked);
    masked += replacement;
    if (code > 0xFFFF) masked += replacement;
  }
  out.append_string(masked);
}

Signature resolve_mask(const Arguments& arguments) {
  arguments.expect_count(1, 5);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments.type(i).is(string) && !arguments.type(i).is(null)) arguments.reject(i, "STRING");
    if (i > 0) expect_foldable(arguments, i);
  }
  return {.parameters = std::vector<DataType>(arguments.size(), string),
          .result = string,
          .strict = false};
}

void elt(ColumnBuilder& out, RowArguments in) {
  if (in.is_null(0)) return out.append_null();
  const int32_t index = in.integer(0);
  if (index < 1 || std::cmp_greater_equal(index, in.size())) {
    throw Error("INVALID_ARRAY_INDEX",
                fmt::format("`elt` has choices 1 to {}, not {}.", in.size() - 1, index));
  }
  out.append(*in.columns[index], in.row);
}

Signature resolve_elt(const Arguments& arguments) {
  arguments.expect_count(2, Arguments::any_number);
  std::vector<DataType> types = arguments.types();
  const bool bytes =
      std::all_of(types.begin() + 1, types.end(), [](DataType type) { return type.is(binary); });
  std::ranges::fill(types, bytes ? binary : string);
  types[0] = integer;
  return {.parameters = arguments.as(types), .result = types[1], .strict = false};
}

}  // namespace

void define_characters(Module& module) {
  define_function<FirstCode>(module, {"ascii"}, {string}, integer);
  define_function<Latin1Character>(module, {"chr", "char"}, {bigint}, string);
  define_function<Spaces>(module, {"space"}, {integer}, string);
  define_function<Quote>(module, {"quote"}, {string}, string);
  define_function<FindInSet>(module, {"find_in_set"}, {string, string}, integer);
  define_function<LuhnCheck>(module, {"luhn_check"}, {string}, boolean);
  define_function<Soundex>(module, {"soundex"}, {string}, string);
  define_function(
      module, {"translate"},
      fixed_signature(
          {.parameters = {string, string, string}, .result = string, .can_fail = false}),
      bind_translate);
  define_function(
      module, {"levenshtein"},
      fixed_signature(
          {.parameters = {string, string, integer}, .result = integer, .can_fail = false}, 1),
      by_row<levenshtein>);
  define_function(module, {"mask"}, resolve_mask, by_row<mask, Nulls::passed_in>);
  name_parameters(module, "mask",
                  {{"str"},
                   {"upperChar", "X"},
                   {"lowerChar", "x"},
                   {"digitChar", "n"},
                   {"otherChar", Value()}});
  define_function(module, {"elt"}, resolve_elt, by_row<elt, Nulls::passed_in>);
}

}  // namespace graft::functions

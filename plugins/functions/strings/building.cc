// Functions that put a new string together. For concat and replace, the limit on a string's size
// counts as running out of memory does, not as a way in which the function can fail.

#include <algorithm>
#include <string>

#include "graft/algebra/data/search.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/collections/arrays.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/strings/string_writer.h"
#include "graft/plugins/functions/strings/units.h"

namespace graft::functions {

struct Concat : MayGrowTooLong {
  static constexpr bool plain = true;

  explicit Concat(const Binding& binding) : count(binding.arguments.size()) {}

  Status operator()(StringRef& out, Arena& arena, Variadic<std::string_view> parts) const {
    size_t size = 0;
    for (size_t i = 0; i < count; ++i) size += parts[i].size();
    if (size > StringRef::max_size) return Status::failed;
    StringWriter writer(arena, size);
    for (size_t i = 0; i < count; ++i) writer.append(parts[i]);
    out = writer.finish();
    return Status::ok;
  }

  size_t count;
};

struct Replace : MayGrowTooLong {
  Status operator()(StringRef& out, Arena& arena, std::string_view text, std::string_view old,
                    std::string_view replacement) const {
    // Visits the text before each occurrence, and returns what follows the last.
    const auto split = [&](auto visit) {
      std::string_view rest = text;
      for (size_t at = 0; !old.empty() && (at = find_bytes(rest, old)) != rest.npos;) {
        visit(std::string_view(rest.data(), at));
        rest.remove_prefix(at + old.size());
      }
      return rest;
    };
    size_t count = 0;
    split([&](std::string_view) { ++count; });
    if (count == 0) {
      out = string_slot(text);
      return Status::ok;
    }
    const size_t size = text.size() - count * old.size() + count * replacement.size();
    if (size > StringRef::max_size) return Status::failed;
    StringWriter writer(arena, size);
    writer.append(split([&](std::string_view before) {
      writer.append(before);
      writer.append(replacement);
    }));
    out = writer.finish();
    return Status::ok;
  }
};

struct Remove : MayGrowTooLong {
  Status operator()(StringRef& out, Arena& arena, std::string_view text,
                    std::string_view old) const {
    return Replace{}(out, arena, text, old, "");
  }
};

struct Repeat : MayGrowTooLong {
  Status operator()(StringRef& out, Arena& arena, std::string_view text, int32_t times) const {
    const size_t count = text.empty() ? 0 : std::max(times, 0);
    if (count * text.size() > StringRef::max_size) return Status::failed;
    StringWriter writer(arena, count * text.size());
    for (size_t i = 0; i < count; ++i) writer.append(text);
    out = writer.finish();
    return Status::ok;
  }
};

template <class Units, bool OnLeft>
struct Pad : MayGrowTooLong {
  Status operator()(StringRef& out, Arena& arena, std::string_view text, int32_t length,
                    std::string_view padding) const {
    const size_t wanted = std::max(length, 0);
    const size_t present = Units::count(text);
    const size_t period = Units::count(padding);
    if (present >= wanted || period == 0) {
      out = string_slot(Units::first(text, wanted));
      return Status::ok;
    }
    const size_t whole = (wanted - present) / period;
    const std::string_view partial = Units::first(padding, (wanted - present) % period);
    const size_t size = text.size() + whole * padding.size() + partial.size();
    if (size > StringRef::max_size) return Status::failed;
    StringWriter writer(arena, size);
    if (!OnLeft) writer.append(text);
    if (padding.size() == 1) {
      std::fill_n(writer.extend(whole), whole, padding[0]);
    } else {
      for (size_t i = 0; i < whole; ++i) writer.append(padding);
    }
    writer.append(partial);
    if (OnLeft) writer.append(text);
    out = writer.finish();
    return Status::ok;
  }
};

// A string is padded with spaces, and binary with zeros.
template <class Units, bool OnLeft>
struct PadWithBlanks : MayGrowTooLong {
  Status operator()(StringRef& out, Arena& arena, std::string_view text, int32_t length) const {
    const char blank = std::is_same_v<Units, Bytes> ? '\0' : ' ';
    return Pad<Units, OnLeft>{}(out, arena, text, length, {&blank, 1});
  }
};

struct Reverse {
  Status operator()(StringRef& out, Arena& arena, std::string_view text) const {
    StringWriter writer(arena, text.size());
    while (!text.empty()) {
      const std::string_view last = last_characters(text, 1);
      for (const char byte : last) *writer.extend(1) = byte;
      text.remove_suffix(last.size());
    }
    out = writer.finish();
    return Status::ok;
  }
};

namespace {

using enum TypeId;

// A character has at most four bytes.
bool may_be_too_long(const Expr& characters) {
  const Value* value = type_of(characters).is(integer) ? constant_value(characters) : nullptr;
  return !value || value->integer() > int64_t{StringRef::max_size / 4};
}

Signature resolve_concat(const Arguments& arguments) {
  const std::vector<DataType> types = arguments.types();
  const bool arrays = std::ranges::any_of(types, [](DataType type) { return type.is(array); });
  const DataType type = arrays ? arguments.common() : text_type(arguments, arguments.size());
  const std::vector parameters(arguments.size(), type);
  return {.parameters = arrays ? parameters : arguments.as(parameters),
          .result = type,
          .can_fail = false};
}

KernelPtr bind_concat(const Binding& binding) {
  if (!binding.result.is(array)) return kernel_of<Concat>(binding);
  return column_kernel(joined_lists);
}

Signature resolve_concat_ws(const Arguments& arguments) {
  arguments.expect_count(1, Arguments::any_number);
  std::vector<DataType> parameters(arguments.size(), string);
  for (size_t i = 1; i < arguments.size(); ++i) {
    if (arguments.type(i).is(array)) parameters[i] = DataType::array(string);
  }
  return {.parameters = arguments.as(std::move(parameters)),
          .result = string,
          .strict = false,
          .never_null = !nullable(arguments[0]),
          .can_fail = false};
}

// NULLs are left out, with their separators.
void concat_ws(ColumnBuilder& out, std::span<const Column> arguments, size_t row) {
  if (arguments[0]->is_null(row)) return out.append_null();
  fmt::memory_buffer joined;
  std::string_view separator;
  const auto add = [&](const Column& strings, size_t i) {
    if (strings->is_null(i)) return;
    joined.append(separator);
    joined.append(strings->slots<StringRef>()[i].view());
    separator = arguments[0]->slots<StringRef>()[row].view();
  };
  for (const Column& part : arguments.subspan(1)) {
    if (!part->type.is(array)) {
      add(part, row);
    } else if (!part->is_null(row)) {
      const auto [offset, size] = list_at(part, row);
      for (size_t i = 0; i < size; ++i) add(part->children[0], offset + i);
    }
  }
  out.append_string({joined.data(), joined.size()});
}

KernelPtr bind_concat_ws(const Binding& binding) {
  return builder_kernel(binding, Nulls::passed_in, concat_ws);
}

KernelPtr bind_replace(const Binding& binding) {
  return binding.arguments.size() == 2 ? kernel_of<Remove>(binding) : kernel_of<Replace>(binding);
}

Signature resolve_pad(const Arguments& arguments) {
  DataType type = text_type(arguments);
  if (arguments.size() > 2 && !arguments.type(2).is(binary)) type = string;
  return {.parameters = arguments.as({type, integer, type}, 1),
          .result = type,
          .can_fail = may_be_too_long(arguments[1])};
}

template <bool OnLeft>
KernelPtr bind_pad(const Binding& binding) {
  const auto bind = [&]<class Units>(Units) {
    if (binding.arguments.size() == 2) return kernel_of<PadWithBlanks<Units, OnLeft>>(binding);
    return kernel_of<Pad<Units, OnLeft>>(binding);
  };
  return binding.result.is(binary) ? bind(Bytes{}) : bind(Characters{});
}

Signature resolve_reverse(const Arguments& arguments) {
  arguments.expect_count(1);
  const DataType type = arguments.type(0).is(array) ? arguments.type(0) : arguments.as(0, string);
  return {.parameters = {type}, .result = type, .can_fail = false};
}

KernelPtr bind_reverse(const Binding& binding) {
  if (!binding.result.is(array)) return kernel_of<Reverse>(binding);
  return column_kernel(reversed_arrays);
}

}  // namespace

void define_building(Module& module) {
  define_function(module, {"concat"}, resolve_concat, bind_concat);
  define_function(module, {"concat_ws"}, resolve_concat_ws, bind_concat_ws);
  define_function(
      module, {"replace"},
      fixed_signature({.parameters = {string, string, string}, .result = string, .can_fail = false},
                      1),
      bind_replace);
  define_function<Repeat>(module, {"repeat"}, {string, integer}, string);
  define_function(module, {"lpad"}, resolve_pad, bind_pad<true>);
  define_function(module, {"rpad"}, resolve_pad, bind_pad<false>);
  define_function(module, {"reverse"}, resolve_reverse, bind_reverse);
}

}  // namespace graft::functions

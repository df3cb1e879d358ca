// Functions that measure a string, or give a part of it without a copy.

#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/strings/units.h"

namespace graft::functions {

template <class Units>
struct Length {
  Status operator()(int32_t& out, std::string_view text) const {
    out = static_cast<int32_t>(Units::count(text));
    return Status::ok;
  }
};

// Positions count from 1, or back from -1. A part that starts before the text is cut short.
template <class Units>
struct Substring {
  Status operator()(StringRef& out, std::string_view text, int32_t position, int32_t length) const {
    int64_t wanted = length;
    if (position > 1) {
      text.remove_prefix(Units::first(text, position - 1).size());
    } else if (position < 0) {
      text = Units::last(text, -int64_t{position});
      wanted += position + static_cast<int64_t>(Units::count(text));
    }
    out = StringRef(Units::first(text, std::max<int64_t>(wanted, 0)));
    return Status::ok;
  }
};

template <class Units>
struct SubstringToEnd {
  Status operator()(StringRef& out, std::string_view text, int32_t position) const {
    return Substring<Units>{}(out, text, position, highest<int32_t>);
  }
};

template <class Units>
struct Left {
  Status operator()(StringRef& out, std::string_view text, int32_t length) const {
    out = StringRef(Units::first(text, std::max(length, 0)));
    return Status::ok;
  }
};

struct Right {
  Status operator()(StringRef& out, std::string_view text, int32_t length) const {
    out = StringRef(last_characters(text, std::max(length, 0)));
    return Status::ok;
  }
};

template <bool Start, bool End>
struct TrimSpaces {
  Status operator()(StringRef& out, std::string_view text) const {
    while (Start && text.starts_with(' ')) text.remove_prefix(1);
    while (End && text.ends_with(' ')) text.remove_suffix(1);
    out = StringRef(text);
    return Status::ok;
  }
};

template <bool Start, bool End>
struct TrimFrom {
  Status operator()(StringRef& out, std::string_view unwanted, std::string_view text) const {
    const auto goes = [&](std::string_view character) {
      return !character.empty() && unwanted.find(character) != std::string_view::npos;
    };
    while (Start && goes(first_characters(text, 1))) text = skip_characters(text, 1);
    while (End && goes(last_characters(text, 1))) {
      text.remove_suffix(last_characters(text, 1).size());
    }
    out = StringRef(text);
    return Status::ok;
  }
};

// Unlike the others, btrim takes the text first.
struct Btrim {
  Status operator()(StringRef& out, std::string_view text, std::string_view unwanted) const {
    return TrimFrom<true, true>{}(out, unwanted, text);
  }
};

namespace {

using enum TypeId;

Signature resolve_length(const Arguments& arguments) {
  return {.parameters = arguments.as({text_type(arguments)}), .result = integer, .can_fail = false};
}

Signature resolve_substring(const Arguments& arguments) {
  const DataType type = text_type(arguments);
  return {
      .parameters = arguments.as({type, integer, integer}, 1), .result = type, .can_fail = false};
}

KernelPtr bind_substring(const Binding& binding) {
  if (binding.arguments.size() == 2) return kernel_in_units<SubstringToEnd>(binding);
  return kernel_in_units<Substring>(binding);
}

Signature resolve_left(const Arguments& arguments) {
  const DataType type = text_type(arguments);
  return {.parameters = arguments.as({type, integer}), .result = type, .can_fail = false};
}

template <bool Start, bool End, class WithCharacters = TrimFrom<Start, End>>
KernelPtr bind_trim(const Binding& binding) {
  if (binding.arguments.size() == 1) return kernel_of<TrimSpaces<Start, End>>(binding);
  return kernel_of<WithCharacters>(binding);
}

}  // namespace

void define_slicing(Module& module) {
  define_function(module, {"length", "len", "char_length", "character_length"}, resolve_length,
                  kernel_in_units<Length>);
  define_function(module, {"octet_length"}, resolve_length, kernel_of<Length<Bytes>>);
  define_function(module, {"substring", "substr"}, resolve_substring, bind_substring);
  define_function(module, {"left"}, resolve_left, kernel_in_units<Left>);
  define_function<Right>(module, {"right"}, {string, integer}, string);

  const Resolve resolve_trim =
      fixed_signature({.parameters = {string, string}, .result = string, .can_fail = false}, 1);
  define_function(module, {"trim"}, resolve_trim, bind_trim<true, true>);
  define_function(module, {"ltrim"}, resolve_trim, bind_trim<true, false>);
  define_function(module, {"rtrim"}, resolve_trim, bind_trim<false, true>);
  define_function(module, {"btrim"}, resolve_trim, bind_trim<true, true, Btrim>);
}

}  // namespace graft::functions

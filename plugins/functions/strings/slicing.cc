// Functions that measure a string, or give or replace a part of it.

#include "graft/algebra/data/search.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/strings/string_writer.h"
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
    out = string_slot(Units::first(text, std::max<int64_t>(wanted, 0)));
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
    out = string_slot(Units::first(text, std::max(length, 0)));
    return Status::ok;
  }
};

struct Right {
  Status operator()(StringRef& out, std::string_view text, int32_t length) const {
    out = string_slot(last_characters(text, std::max(length, 0)));
    return Status::ok;
  }
};

template <bool Start, bool End>
struct TrimSpaces {
  Status operator()(StringRef& out, std::string_view text) const {
    while (Start && text.starts_with(' ')) text.remove_prefix(1);
    while (End && text.ends_with(' ')) text.remove_suffix(1);
    out = string_slot(text);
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
    out = string_slot(text);
    return Status::ok;
  }
};

// Unlike the others, btrim takes the text first.
struct Btrim {
  Status operator()(StringRef& out, std::string_view text, std::string_view unwanted) const {
    return TrimFrom<true, true>{}(out, unwanted, text);
  }
};

struct BitLength {
  Status operator()(int32_t& out, std::string_view text) const {
    out = static_cast<int32_t>(8 * text.size());
    return Status::ok;
  }
};

// What precedes the `count`th delimiter, or follows it if counted back. Delimiters may overlap.
struct SubstringIndex {
  Status operator()(StringRef& out, std::string_view text, std::string_view delimiter,
                    int32_t count) const {
    if (delimiter.empty() || count == 0) return Status::ok;
    size_t at = count > 0 ? text.find(delimiter) : text.rfind(delimiter);
    for (int64_t left = std::abs(int64_t{count}); left > 1 && at != text.npos; --left) {
      if (count > 0) {
        at = text.find(delimiter, at + 1);
      } else {
        at = at == 0 ? text.npos : text.rfind(delimiter, at - 1);
      }
    }
    if (at != text.npos) text = count > 0 ? text.substr(0, at) : text.substr(at + delimiter.size());
    out = string_slot(text);
    return Status::ok;
  }
};

struct SplitPart {
  Status operator()(StringRef& out, std::string_view text, std::string_view delimiter,
                    int32_t number) const {
    if (number == 0) return Status::failed;
    const auto next = [&](size_t from) {
      const size_t at = delimiter.empty() ? text.npos : find_bytes(text.substr(from), delimiter);
      return at == text.npos ? at : from + at;
    };
    int64_t skipped = number > 0 ? number - 1 : int64_t{number} + 1;
    if (number < 0) {
      for (size_t at = next(0); at != text.npos; at = next(at + delimiter.size())) ++skipped;
    }
    size_t start = 0;
    for (; skipped > 0 && (start = next(start)) != text.npos; --skipped) start += delimiter.size();
    if (skipped == 0) out = string_slot(text.substr(start, next(start) - start));
    return Status::ok;
  }
  static Error error(const Failure& /*failure*/) {
    return {"INVALID_INDEX_OF_ZERO", "`split_part` counts parts from 1, or back from -1."};
  }
};

template <class Units>
struct Overlay : MayGrowTooLong {
  // A negative length stands for that of the new part.
  Status operator()(StringRef& out, Arena& arena, std::string_view text, std::string_view part,
                    int32_t position, int32_t length) const {
    const int64_t end = position + (length < 0 ? static_cast<int64_t>(Units::count(part)) : length);
    const std::string_view before = Units::first(text, position > 0 ? position - 1 : 0);
    StringRef after;
    SubstringToEnd<Units>{}(after, text, static_cast<int32_t>(std::min<int64_t>(end, INT32_MAX)));
    const size_t size = before.size() + part.size() + after.size();
    if (size > StringRef::max_size) return Status::failed;
    StringWriter writer(arena, size);
    for (const std::string_view piece : {before, part, after.view()}) writer.append(piece);
    out = writer.finish();
    return Status::ok;
  }
};

template <class Units>
struct OverlayWhole : MayGrowTooLong {
  Status operator()(StringRef& out, Arena& arena, std::string_view text, std::string_view part,
                    int32_t position) const {
    return Overlay<Units>{}(out, arena, text, part, position, -1);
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

Signature resolve_overlay(const Arguments& arguments) {
  arguments.expect_count(3, 4);
  const DataType type = text_type(arguments, 2);
  if (arguments.type(0).is(binary) != arguments.type(1).is(binary))
    arguments.reject_all("DATA_DIFF_TYPES");
  return {.parameters = arguments.as({type, type, integer, integer}, 1),
          .result = type,
          .can_fail = false};
}

KernelPtr bind_overlay(const Binding& binding) {
  if (binding.arguments.size() == 3) return kernel_in_units<OverlayWhole>(binding);
  return kernel_in_units<Overlay>(binding);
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
  define_function(module, {"bit_length"}, resolve_length, kernel_of<BitLength>);
  define_function<SubstringIndex>(module, {"substring_index"}, {string, string, integer}, string);
  define_function<SplitPart>(module, {"split_part"}, {string, string, integer}, string);
  define_function(module, {"overlay"}, resolve_overlay, bind_overlay);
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

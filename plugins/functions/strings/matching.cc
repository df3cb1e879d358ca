// LIKE, and the functions that look for one string in another.

#include "graft/algebra/data/search.h"
#include "graft/algebra/interfaces/kernel.h"
#include "graft/plugins/functions/errors.h"
#include "graft/plugins/functions/library.h"
#include "graft/plugins/functions/nulls.h"
#include "graft/plugins/functions/strings/like_pattern.h"
#include "graft/plugins/functions/strings/units.h"

namespace graft::functions {

struct LikeConstant {
  Status operator()(bool& out, std::string_view text) const {
    out = pattern.matches(text);
    return Status::ok;
  }

  LikePattern pattern;
};

struct LikeVarying {
  [[gnu::noinline]] Status operator()(bool& out, std::string_view text,
                                      std::string_view pattern) const {
    const auto parsed = LikePattern::parse(pattern, escape);
    if (!parsed) return Status::failed;
    out = parsed->matches(text);
    return Status::ok;
  }

  Error error(const Failure& failure) const {
    const Value& pattern = failure.arguments[1];
    const bool at_end = LikePattern::parse(pattern.bytes() + escape, escape).has_value();
    return {at_end ? "INVALID_FORMAT.ESC_AT_THE_END" : "INVALID_FORMAT.ESC_IN_THE_MIDDLE",
            fmt::format("In the pattern {}, the escape `{}` must come before `%`, `_` or itself.",
                        describe(pattern), escape)};
  }

  std::string escape;
};

struct HasPrefix {
  Status operator()(bool& out, const StringRef& text, const StringRef& part) const {
    // The first four bytes lie in the slot, and mostly decide.
    const uint64_t mask = (uint64_t{1} << (8 * std::min<size_t>(part.size(), 4))) - 1;
    out = ((text.head() ^ part.head()) >> 32 & mask) == 0 && text.view().starts_with(part.view());
    return Status::ok;
  }
};

struct HasSuffix {
  Status operator()(bool& out, std::string_view text, std::string_view part) const {
    out = text.ends_with(part);
    return Status::ok;
  }
};

struct HasPart {
  Status operator()(bool& out, std::string_view text, std::string_view part) const {
    out = find_bytes(text, part) != std::string_view::npos;
    return Status::ok;
  }
};

struct LocateFrom {
  Status operator()(int32_t& out, std::string_view part, std::string_view text,
                    int32_t start) const {
    if (start < 1 || part.empty()) {
      out = start < 1 ? 0 : 1;
      return Status::ok;
    }
    text = skip_characters(text, start - 1);
    const size_t at = find_bytes(text, part);
    out = at == text.npos ? 0 : start + static_cast<int32_t>(count_characters({text.data(), at}));
    return Status::ok;
  }
};

struct Locate {
  Status operator()(int32_t& out, std::string_view part, std::string_view text) const {
    return LocateFrom{}(out, part, text, 1);
  }
};

struct Instr {
  Status operator()(int32_t& out, std::string_view text, std::string_view part) const {
    return Locate{}(out, part, text);
  }
};

namespace {

using enum TypeId;

std::string escape_of(std::span<const Expr> arguments) {
  const Value* escape = arguments.size() > 2 ? constant_value(arguments[2]) : nullptr;
  return escape ? escape->bytes() : "\\";
}

Signature resolve_like(const Arguments& arguments) {
  auto parameters = arguments.as({string, string, string}, 1);
  if (arguments.size() > 2 && count_characters(arguments.constant(2, string).bytes()) != 1) {
    throw Error("INVALID_ESCAPE_CHAR", "The escape of `like` must be one character.");
  }
  const Value* pattern = arguments.type(1).is(string) ? constant_value(arguments[1]) : nullptr;
  const std::string escape = escape_of({&arguments[0], arguments.size()});
  return {.parameters = std::move(parameters),
          .result = boolean,
          .can_fail = !pattern || !LikePattern::parse(pattern->bytes(), escape)};
}

KernelPtr bind_like(const Binding& binding) {
  std::string escape = escape_of(binding.arguments);
  if (const Value* pattern = constant_value(binding.arguments[1])) {
    if (auto parsed = LikePattern::parse(pattern->bytes(), escape)) {
      return make_kernel(binding, LikeConstant{*std::move(parsed)});
    }
  }
  return make_kernel(binding, LikeVarying{std::move(escape)});
}

Signature resolve_test(const Arguments& arguments) {
  const DataType type = text_type(arguments, 2);
  return {.parameters = arguments.as({type, type}), .result = boolean, .can_fail = false};
}

Signature resolve_locate(const Arguments& arguments) {
  return {.parameters = arguments.as({string, string, integer}, 1),
          .result = integer,
          .strict = arguments.size() == 2 || constant_value(arguments[2]) != nullptr,
          .can_fail = false};
}

KernelPtr bind_locate(const Binding& binding) {
  if (binding.arguments.size() == 2) return kernel_of<Locate>(binding);
  KernelPtr strict = kernel_of<LocateFrom>(binding);
  // A start that is NULL gives 0.
  return constant_value(binding.arguments[2]) ? strict : with_null_as(Value(0), 2, strict);
}

}  // namespace

void define_matching(Module& module) {
  define_function(module, {"like"}, resolve_like, bind_like);
  define_function(module, {"startswith"}, resolve_test, kernel_of<HasPrefix>);
  define_function(module, {"endswith"}, resolve_test, kernel_of<HasSuffix>);
  define_function(module, {"contains"}, resolve_test, kernel_of<HasPart>);
  define_function(module, {"locate", "position"}, resolve_locate, bind_locate);
  define_function<Instr>(module, {"instr"}, {string, string}, integer);
}

}  // namespace graft::functions

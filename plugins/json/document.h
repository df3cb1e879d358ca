#pragma once

// JSON text as a flat tree. Numbers keep their digits, which a decimal needs.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "graft/algebra/interfaces/source.h"

namespace graft::json {

enum class Kind : uint8_t { null, boolean, integer, real, string, array, object };

// All that lies inside a node comes right after it.
struct Item {
  Kind kind = Kind::null;
  uint32_t span = 1;        // itself and all inside it
  std::string_view text{};  // of a scalar; a string's is unescaped
  std::string_view key{};   // of an object's member

  // Over its elements or members.
  struct Iterator {
    const Item* at;
    const Item& operator*() const { return *at; }
    void operator++() { at += at->span; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + span}; }
};

// What is read beyond standard JSON. The defaults are Spark's.
struct Leniency {
  bool single_quotes = true;
  bool non_numbers = true;  // NaN and the infinities
  bool control_characters = false;
  bool comments = false;
  bool unquoted_names = false;
  bool leading_zeros = false;
  bool any_escape = false;

  static Leniency parse(const Options& options);
};

// Whether this spells NaN or an infinity.
bool is_non_number(std::string_view text);

// For one thread.
class DocumentParser {
 public:
  static constexpr int max_depth = 1000;

  explicit DocumentParser(Leniency leniency);
  ~DocumentParser();

  // The first value in the text, which lasts until the next call. Null if that is malformed.
  const Item* parse(std::string_view text);

 private:
  class State;
  std::unique_ptr<State> state_;
};

// The first value in the text, with its strings, names and comments made standard.
std::string standardized(std::string_view text, const Leniency& leniency);

}  // namespace graft::json

#pragma once

// JSON text as a flat tree. Numbers keep their digits, which a decimal needs.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "graft/algebra/data/type.h"
#include "graft/algebra/interfaces/options.h"

namespace graft::json {

enum class Kind : uint8_t { null, boolean, integer, real, string, array, object };

// All that lies inside a node comes right after it.
struct Item {
  Kind kind = Kind::null;
  uint16_t point = 0;       // where the `.` is in a real; may be 0, and is if it has an exponent
  uint32_t span = 1;        // itself and all inside it
  std::string_view text{};  // as it is written, but a string's is unquoted and unescaped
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

// Where the white space and the allowed comments at `offset` end.
size_t skip_space(std::string_view text, size_t offset, const Leniency& leniency);

// Why some text is not JSON.
struct SyntaxError {
  size_t offset = 0;
  std::string_view cause{};
  bool at_end = false;  // more text might mend it
};

// For one thread. The items that it gives last until its next call, and each of their texts and
// keys is followed by `allocation_padding` readable bytes.
class DocumentParser {
 public:
  static constexpr size_t max_depth = 1000;

  explicit DocumentParser(Leniency leniency);
  ~DocumentParser();

  // The first value in the text. Null if that is malformed.
  const Item* parse(std::string_view text);

  // For a text with many values. It is not copied, so it needs that padding itself.
  void load(std::string_view text);
  // The value at an offset of the loaded text, no earlier than the last one. Null if malformed.
  const Item* parse_at(size_t offset);
  // Where that value ended, or else what is wrong with it.
  size_t end() const;
  const SyntaxError& error() const;

  // For text that is known to be standard: from now on, the other members of an object at the top
  // may be left out, unchecked.
  void keep_only(std::span<const Field> members);
  // Whether all the values so far were standard enough for that.
  bool was_standard() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace graft::json

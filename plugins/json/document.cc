#include "graft/plugins/json/document.h"

#include <algorithm>

#include "graft/algebra/interfaces/text_format.h"
#include "graft/plugins/json/keys.h"
#include "graft/plugins/json/numbers.h"
#include "graft/plugins/json/skeleton.h"
#include "graft/plugins/json/tokens.h"
#include "graft/plugins/json/words.h"

namespace graft::json {
namespace {

// While the skeleton reads most values, the index covers little more than those that it fails at.
constexpr size_t small_index = 4 << 10;
constexpr int max_small_indexes = 8;

std::string_view fault_of_word(std::string_view word) {
  if (word.empty()) return "a value is missing";
  return kind_of_number(word, {.leading_zeros = true})
             ? "a number starts with a zero (see allowNumericLeadingZeros)"
             : "this is not a number, true, false, null or a string in quotes";
}

std::string_view fault_of_key(char first) {
  return first == '}' ? "a comma has no key after it"
                      : "expected a key in quotes (see allowUnquotedFieldNames)";
}

}  // namespace

bool is_non_number(std::string_view text) {
  constexpr std::array words = {"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"};
  return std::ranges::find(words, text) != words.end();
}

Leniency Leniency::parse(const Options& options) {
  return {.single_quotes = options.flag("allowsinglequotes", true),
          .non_numbers = options.flag("allownonnumericnumbers", true),
          .control_characters = options.flag("allowunquotedcontrolchars", false),
          .comments = options.flag("allowcomments", false),
          .unquoted_names = options.flag("allowunquotedfieldnames", false),
          .leading_zeros = options.flag("allownumericleadingzeros", false),
          .any_escape = options.flag("allowbackslashescapinganycharacter", false)};
}

class DocumentParser::State {
 public:
  explicit State(Leniency leniency) : leniency_(leniency) {}

  const Item* parse(std::string_view text) {
    copy_.assign(text).append(allocation_padding, ' ');
    load({copy_.data(), text.size()});
    return parse_at(skip_space(text, 0, leniency_));
  }

  void load(std::string_view text) {
    text_ = text;
    indexer_.reserve_strings(text.size());
    indexed_ = text.substr(0, 0);
    tokens_ = {};
    small_indexes_ = 0;
  }

  const Item* parse_at(size_t offset) {
    if (read_standard(offset)) {
      end = offset + items_[0].text.size();
      return items_.get();
    }
    LenientTokens tokens(text_, offset, leniency_, indexer_);
    const bool is_valid = read(tokens);
    end = tokens.position() - text_.data();
    error = tokens.error();
    was_standard &= !is_valid;
    return is_valid ? items_.get() : nullptr;
  }

  void keep_only(std::span<const Field> members) {
    keys_.emplace();
    for (const Field& member : members) keys_->add(member.name);
    wanted_keys_ = keys_->size();
  }

  bool was_standard = true;
  size_t end = 0;
  SyntaxError error;

 private:
  bool read_standard(size_t offset) {
    const std::string_view rest = text_.substr(offset);
    if (skeleton_.read(rest, {items_.get(), capacity_})) return true;
    while (!read_indexed(rest.data())) {
      if (indexed_.end() == text_.end()) return false;
      const bool was_too_small = indexed_.data() == rest.data() && !indexed_.empty();
      const bool is_small = !was_too_small && ++small_indexes_ <= max_small_indexes;
      indexed_ = is_small ? rest.substr(0, small_index) : rest;
      tokens_ = indexer_.index(indexed_);
      escape_ = IndexedTokens::first_escape(indexed_, indexed_.data());
    }
    skeleton_.learn(items_[0].text, [&](std::string_view key) {
      return !keys_ || keys_->find(key) < wanted_keys_;
    });
    return true;
  }

  // A stray quote earlier in the text turns the index inside out. It is right again wherever it has
  // a bracket at which a value is known to start.
  bool read_indexed(const char* start) {
    const size_t offset = start - indexed_.data();
    while (!tokens_.empty() && tokens_[0] < offset) tokens_ = tokens_.subspan(1);
    if (tokens_.size() < 2 || tokens_[0] != offset) return false;
    if (escape_ < start) escape_ = IndexedTokens::first_escape(indexed_, start);
    IndexedTokens tokens(indexed_, tokens_.data(), &tokens_.back(), escape_, indexer_);
    if (tokens.peek() != '{' && tokens.peek() != '[') return false;
    if (!(keys_ ? read<true>(tokens) : read(tokens))) return false;
    tokens_ = tokens_.subspan(tokens.at() - tokens_.data());
    return true;
  }

  template <bool skips = false, class Tokens>
  [[gnu::noinline]] bool read(Tokens& tokens) {
    for (;;) {
      // A copy, which can live in registers.
      Tokens in = tokens;
      indexer_.forget_strings();
      if (const std::optional<bool> is_valid = read_items<skips>(in)) {
        tokens = in;
        return *is_valid;
      }
      capacity_ = std::max<size_t>(capacity_ * 4, 256);
      items_ = nullptr;
      items_ = allocate<Item>(capacity_);
    }
  }

  // Gives nothing if it runs out of items.
  template <bool skips, class Tokens>
  [[gnu::always_inline]] std::optional<bool> read_items(Tokens& in) {
    Item* next = items_.get();
    const Item* const limit = next + capacity_;
    Item* parent = next;  // while it is open, its `span` is how far back its own parent is
    size_t depth = 0;
    char closer = '\0';
    [[maybe_unused]] uint32_t top_key = Keys::none;
    for (;;) {
      if (next == limit) return std::nullopt;
      std::string_view key;
      bool is_wanted = true;
      if (closer == '}') {
        if (!in.name(key)) return in.fail(fault_of_key(in.peek()));
        if (!in.skip(':')) return in.fail("expected `:`");
        if constexpr (skips) {
          const auto found = depth > 1 ? true : find_wanted_member(in, key, top_key);
          if (!found) return false;
          is_wanted = *found;
        }
      }
      if (is_wanted) {
        Item& item = *next++;
        item.key = key;
        const char first = in.peek();
        if (in.starts_string(first)) {
          item.kind = Kind::string;
          item.span = 1;
          if (!in.string(item.text)) return false;
        } else if (first != '{' && first != '[') {
          if (!read_word(in, item)) return false;
        } else {
          if (++depth > max_depth) return in.fail("values nest more than 1,000 levels deep");
          item.kind = first == '{' ? Kind::object : Kind::array;
          item.text = {in.position(), 1};
          item.span = static_cast<uint32_t>(&item - std::exchange(parent, &item));
          closer = closer_of(item);
          in.skip(first);
          if (in.peek() != closer) continue;
        }
        if (depth == 0) return true;
      }
      while (!in.skip(',')) {
        if (!in.skip(closer)) {
          return in.fail(closer == '}' ? "expected `,` or `}`" : "expected `,` or `]`");
        }
        parent->text = {parent->text.data(), in.after_mark()};
        parent -= std::exchange(parent->span, next - parent);
        if (--depth == 0) return true;
        if (in.is_spent()) return false;
        closer = closer_of(*parent);
      }
    }
  }

  // From the value under `name` to the first wanted one, or else to the end of the object. Gives
  // nothing if the index ends first.
  [[gnu::always_inline]] std::optional<bool> find_wanted_member(IndexedTokens& in,
                                                                std::string_view& name,
                                                                uint32_t& key) {
    for (;;) {
      key = keys_->follow(name, key, wanted_keys_ + Keys::max_unused);
      if (key < wanted_keys_) return true;
      if (!in.skip_value()) return std::nullopt;
      if (!in.skip(',') || !in.name(name) || !in.skip(':')) return false;
    }
  }

  template <class Tokens>
  [[gnu::always_inline]] bool read_word(Tokens& in, Item& item) const {
    const std::string_view word = in.word();
    return classify_word(word, leniency_, item) || in.fail(fault_of_word(word), word.data());
  }

  static char closer_of(const Item& item) { return item.kind == Kind::object ? '}' : ']'; }

  Leniency leniency_;
  Indexer indexer_;
  Skeleton skeleton_{leniency_, indexer_};
  std::string copy_;
  std::string_view text_;
  std::string_view indexed_;          // a part of it
  int small_indexes_ = 0;             // of this text
  std::span<const uint32_t> tokens_;  // those not read yet
  const char* escape_ = nullptr;      // no backslash lies between them and this
  std::shared_ptr<Item[]> items_;
  size_t capacity_ = 0;
  std::optional<Keys> keys_;  // at the top: the wanted ones, then others
  size_t wanted_keys_ = 0;
};

DocumentParser::DocumentParser(Leniency leniency) : state_(std::make_unique<State>(leniency)) {}
DocumentParser::~DocumentParser() = default;
const Item* DocumentParser::parse(std::string_view text) { return state_->parse(text); }
void DocumentParser::load(std::string_view text) { state_->load(text); }
const Item* DocumentParser::parse_at(size_t offset) { return state_->parse_at(offset); }
void DocumentParser::keep_only(std::span<const Field> members) { state_->keep_only(members); }
bool DocumentParser::was_standard() const { return state_->was_standard; }
size_t DocumentParser::end() const { return state_->end; }
const SyntaxError& DocumentParser::error() const { return state_->error; }

}  // namespace graft::json

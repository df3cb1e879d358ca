#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace graft {

class Node;
class Printer;
class Tree;
struct FieldType;

// A set of kinds that may hold false positives: ids wrap around, so their number has no limit.
class KindSet {
 public:
  static constexpr size_t capacity = 256;

  static constexpr KindSet all() {
    KindSet set;
    set.words_.fill(~uint64_t{0});
    return set;
  }
  constexpr void insert(size_t id) { words_[id % capacity / 64] |= uint64_t{1} << (id % 64); }

  constexpr bool intersects(const KindSet& other) const { return (*this & other) != KindSet{}; }
  constexpr bool includes(const KindSet& other) const { return (*this & other) == other; }

  constexpr KindSet operator|(KindSet other) const {
    for (size_t i = 0; i < words_.size(); ++i) other.words_[i] |= words_[i];
    return other;
  }
  constexpr KindSet operator&(KindSet other) const {
    for (size_t i = 0; i < words_.size(); ++i) other.words_[i] &= words_[i];
    return other;
  }
  constexpr bool operator==(const KindSet&) const = default;

 private:
  std::array<uint64_t, capacity / 64> words_{};
};

// What is derived from a node and cached in it. Each tree type defines its own (GRAFT_TREE).
struct Facts {
  Facts() = default;
  Facts(const Facts&) = delete;
  Facts& operator=(const Facts&) = delete;
  virtual ~Facts() = default;
};

struct FieldInfo {
  std::string_view name;
  size_t offset;  // from the start of the Node
  const FieldType* type;
  std::string_view declared_type{};  // as written: "Maybe<Expr>"

  bool may_be_absent() const { return declared_type.find("Maybe<") != std::string_view::npos; }
};

// The run-time description of one GRAFT_NODE, GRAFT_FAMILY or GRAFT_MEMBER. Kinds are interned, so
// they compare by address in every module.
struct Kind {
  std::string_view name;       // "Add"
  std::string_view tree_name;  // "Expr"
  const Kind* family = nullptr;
  std::vector<FieldInfo> fields;

  Node* (*create)(const Kind&) = nullptr;  // with empty fields. Null for a family.
  Node* (*copy)(const Node&) = nullptr;
  void (*destroy)(const Node*) = nullptr;
  std::unique_ptr<Facts> (*derive_facts)(const Tree&) = nullptr;
  void (*show)(const Tree&, Printer&) = nullptr;

  // Set by intern().
  std::string qualified_name;          // "graft::Add"
  size_t tree_id = 0;                  // equal for the kinds of one GRAFT_TREE
  KindSet bit;                         // this kind alone
  KindSet bits;                        // this kind and its family
  std::vector<FieldInfo> tree_fields;  // the fields that hold children

  bool is(const Kind& kind) const { return this == &kind || family == &kind; }
};

// Returns the one Kind for a C++ type, named as by typeid. Hidden visibility gives each module its
// own statics, so the name is all that they share. Throws if the name has another layout already.
const Kind& intern(Kind kind, const char* kind_type_name, const char* tree_type_name);

// Null unless some loaded code uses a kind with this qualified name.
const Kind* find_kind(std::string_view qualified_name);

// Makes a kind known to find_kind() while a library that uses it is loaded, without the cost of
// interning it.
class KindListing {
 public:
  KindListing(const char* kind_type_name, const Kind& (*intern)());
  KindListing(const KindListing&) = delete;
  ~KindListing();

 private:
  friend const Kind* find_kind(std::string_view qualified_name);

  const char* type_name_;
  const Kind& (*intern_)();
  KindListing* next_;
  KindListing** link_;  // what points here
};

}  // namespace graft

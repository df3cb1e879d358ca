#include "graft/trees/kind.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <mutex>

#include "graft/trees/error.h"
#include "graft/trees/field.h"
#include "graft/trees/tree.h"

namespace graft {
namespace {

struct Interned {
  std::mutex mutex;
  absl::flat_hash_map<std::string, std::unique_ptr<Kind>> kinds;
  absl::flat_hash_map<std::string, size_t> tree_types;
  KindListing* listings = nullptr;
};

// Never destroyed: static trees may outlive it.
Interned& interned() {
  static auto* const tables = new Interned;
  return *tables;
}

// Types in the anonymous namespaces of two files can have one name. Its address tells them apart.
std::string identity(const char* type_name) {
  const bool is_local = std::string_view(type_name).find("_GLOBAL__N") != std::string_view::npos;
  return is_local ? absl::StrCat(type_name, "@", reinterpret_cast<uintptr_t>(type_name))
                  : type_name;
}

std::string qualified_name_of(const char* kind_type_name) {
  return std::string(absl::StripSuffix(boost::core::demangle(kind_type_name), "Kind"));
}

bool same_layout(const Kind& a, const Kind& b) {
  const auto same_field = [](const FieldInfo& x, const FieldInfo& y) {
    return x.name == y.name && x.offset == y.offset &&
           std::string_view(x.type->type_name) == y.type->type_name;
  };
  return a.tree_id == b.tree_id && a.family == b.family &&
         std::ranges::equal(a.fields, b.fields, same_field);
}

std::string layout_text(const Kind& kind) {
  std::string text(kind.family ? kind.family->name : kind.tree_name);
  text += " {";
  for (const FieldInfo& field : kind.fields) {
    text +=
        " " + boost::core::demangle(field.type->type_name) + " " + std::string(field.name) + ";";
  }
  return text + " }";
}

}  // namespace

size_t intern_tree_type(const char* type_name) {
  Interned& tables = interned();
  const std::lock_guard lock(tables.mutex);
  return tables.tree_types.try_emplace(identity(type_name), tables.tree_types.size()).first->second;
}

const Kind& intern(Kind kind, const char* kind_type_name, const char* tree_type_name) {
  kind.tree_id = intern_tree_type(tree_type_name);
  std::string key = identity(kind_type_name);

  Interned& tables = interned();
  const std::lock_guard lock(tables.mutex);
  if (const auto found = tables.kinds.find(key); found != tables.kinds.end()) {
    const Kind& known = *found->second;
    if (same_layout(known, kind)) return known;
    throw Error("NODE_KIND_CONFLICT",
                absl::StrCat("The node kind ", known.qualified_name, " is declared both as ",
                             layout_text(known), " and as ", layout_text(kind),
                             ". Rebuild the plugin, or give its kinds a namespace of their own."));
  }

  kind.qualified_name = qualified_name_of(kind_type_name);
  kind.bit.insert(tables.kinds.size());
  kind.bits = kind.family ? kind.bit | kind.family->bit : kind.bit;
  for (const FieldInfo& field : kind.fields) {
    if (field.type->shape != FieldType::Shape::value) kind.tree_fields.push_back(field);
  }
  return *tables.kinds.emplace(std::move(key), std::make_unique<Kind>(std::move(kind)))
              .first->second;
}

KindListing::KindListing(const char* kind_type_name, const Kind& (*intern)())
    : type_name_(kind_type_name), intern_(intern) {
  Interned& tables = interned();
  const std::lock_guard lock(tables.mutex);
  link_ = &tables.listings;
  next_ = std::exchange(*link_, this);
  if (next_) next_->link_ = &next_;
}

KindListing::~KindListing() {
  const std::lock_guard lock(interned().mutex);
  *link_ = next_;
  if (next_) next_->link_ = link_;
}

const Kind* find_kind(std::string_view qualified_name) {
  // A mangled name spells out its last part, which spares demangling all the others.
  const std::string_view last = qualified_name.substr(qualified_name.rfind(':') + 1);
  Interned& tables = interned();
  std::unique_lock lock(tables.mutex);
  for (const KindListing* listing = tables.listings; listing; listing = listing->next_) {
    if (std::string_view(listing->type_name_).find(last) == std::string_view::npos ||
        qualified_name_of(listing->type_name_) != qualified_name) {
      continue;
    }
    const auto intern_it = listing->intern_;
    lock.unlock();
    return &intern_it();
  }
  return nullptr;
}

}  // namespace graft

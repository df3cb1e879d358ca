#pragma once

#include <cstdint>
#include <typeinfo>
#include <utility>
#include <vector>

namespace graft {

// What a case can reach beyond the tree, as `context`: services by type, and fresh ids.
//   context.get<Catalog>().find(name)
// A context belongs to one job on one thread, and does not own its services.
class Context {
 public:
  Context() = default;
  // Starts with the services of `parent`, and draws ids from the same sequence.
  explicit Context(Context* parent) : parent_(parent) {}

  template <class Service>
  void provide(Service& service) {
    services_.emplace_back(&typeid(Service), const_cast<void*>(static_cast<const void*>(&service)));
  }
  template <class Service>
  Service* find() const {
    return static_cast<Service*>(lookup(typeid(Service)));
  }
  // Throws if the service is missing.
  template <class Service>
  Service& get() const {
    if (auto* service = find<Service>()) return *service;
    throw_missing(typeid(Service));
  }

  // 1, 2, 3 and so on, so that the same job gives the same ids in every run.
  uint32_t fresh_id() { return parent_ ? parent_->fresh_id() : ++last_id_; }
  // For a job that goes on with the trees of another: later ids are above this one.
  void skip_ids_through(uint32_t id) {
    if (parent_) return parent_->skip_ids_through(id);
    if (id > last_id_) last_id_ = id;
  }

 private:
  void* lookup(const std::type_info& type) const;
  [[noreturn]] static void throw_missing(const std::type_info& type);

  Context* parent_ = nullptr;
  std::vector<std::pair<const std::type_info*, void*>> services_;
  uint32_t last_id_ = 0;
};

// While it lives, the inline transforms on this thread see `context`. Phases and cases set one up.
// With none, an inline transform has an empty context of its own.
class CurrentContext {
 public:
  explicit CurrentContext(Context& context);
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext();

  static Context* find();

 private:
  Context* previous_;
};

}  // namespace graft

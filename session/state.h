#pragma once

#include <absl/container/flat_hash_set.h>

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

#include "graft/algebra/interfaces/settings.h"
#include "graft/rules/registry.h"
#include "graft/runtime/query.h"
#include "graft/session/excluded_rules.h"
#include "graft/session/statement_catalog.h"
#include "graft/session/warehouse/warehouse.h"

namespace graft {

// What a session's jobs share, and keep alive.
struct SessionState {
  SessionState(size_t threads, size_t memory_limit)
      : workers(threads), memory(std::make_shared<MemoryBudget>(memory_limit)) {
    tables.caches().evict_for(*memory, memory_limit);
  }

  // Jobs that have started keep the settings that they had.
  void change_settings(absl::FunctionRef<void(Settings&)> change) {
    const std::scoped_lock lock(mutex);
    auto changed = std::make_shared<Settings>(*settings);
    change(*changed);
    if (changed->excluded_rules() != settings->excluded_rules()) {
      check_excluded_rules(changed->excluded_rules(), registry);
    }
    settings = std::move(changed);
  }

  std::shared_ptr<const Variables> current_variables() {
    const std::scoped_lock lock(mutex);
    return variables;
  }

  Registry registry;
  WorkerPool workers;
  std::shared_ptr<MemoryBudget> memory;
  TableStore tables;
  std::unique_ptr<Warehouse> warehouse;  // may be null

  std::mutex mutex;  // for what follows
  std::shared_ptr<const Settings> settings = std::make_shared<Settings>();
  std::shared_ptr<const Variables> variables = std::make_shared<Variables>();
  absl::flat_hash_set<std::atomic<bool>*> cancel_flags;
};

}  // namespace graft

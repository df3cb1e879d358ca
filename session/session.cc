#include "graft/session/session.h"

#include <mutex>
#include <utility>

#include "graft/session/source_for_path.h"
#include "graft/session/state.h"
#include "graft/session/statements/statements.h"

namespace graft {

Session::Session(const SessionOptions& options)
    : state_(std::make_shared<SessionState>(
          options.threads, options.memory_limit ? *options.memory_limit : default_memory_limit())) {
  state_->registry.discover(options.modules);
  add(runtime_module());
  add(session_module());
  if (!options.warehouse.empty()) {
    state_->warehouse = std::make_unique<Warehouse>(options.warehouse, state_->tables);
  }
}

Result Session::sql(std::string_view text, const Parameters& parameters) {
  Job job = start();
  return job.execute(job.parse_one(text, parameters));
}

QueryPlans Session::query(std::string_view text, Tracer* tracer) {
  const Job job = start(tracer);
  return {job, job.parse_query(text)};
}

Job Session::start(Tracer* tracer) { return {state_, tracer}; }

void Session::cancel() {
  const std::scoped_lock lock(state_->mutex);
  for (std::atomic<bool>* flag : state_->cancel_flags) *flag = true;
}

void Session::load_plugin(const std::filesystem::path& path) { add(load_module(path)); }

void Session::add(Module module) { state_->registry.add(std::move(module)); }

const Registry& Session::registry() const { return state_->registry; }

void Session::set(std::string_view key, std::string_view value) {
  state_->change_settings([&](Settings& settings) { settings.set(key, value); });
}

std::shared_ptr<const Settings> Session::settings() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->settings;
}

void Session::register_table(const std::string& name, const std::filesystem::path& path) {
  const Job job = start();
  const MemoryBudget::Use budget(state_->memory);
  register_table(name, source_for_path(path, registry())->open_path(path, job.context()));
}

void Session::register_table(const std::string& name, std::shared_ptr<const Relation> relation) {
  const auto lock = state_->tables.lock_for_change();
  state_->tables.put(state_->tables.key_for({name}, Space::temporary),
                     {{.relation = std::move(relation)}});
}

}  // namespace graft

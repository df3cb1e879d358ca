#include "graft/rules/placement.h"

#include <algorithm>
#include <set>

#include "graft/rules/ordering.h"
#include "graft/trees/error.h"

namespace graft::detail {
namespace {

std::string label(const std::string& name, const std::string& module) {
  return name + " (module " + module + ")";
}
std::string label(const Request& request) { return label(request.name(), request.module->name()); }

Error invalid(const std::string& message) { return {"INVALID_PLACEMENT", message}; }

Error unknown_name(const Request& request, std::string_view name) {
  if (name == default_batch) {
    return invalid(label(request) + " has no placement, and no module has a default batch.");
  }
  return invalid(label(request) + " is placed by " + std::string(name) +
                 ", but no module has a rule or batch of that name.");
}

void append_names(const RuleBatch& batch, std::vector<std::string_view>& names) {
  names.push_back(batch.name);
  if (batch.is_default) names.push_back(default_batch);
  for (const Rule& rule : batch.rules) names.push_back(rule.name());
}

bool includes(const auto& range, const auto& value) {
  return std::ranges::find(range, value) != range.end();
}

// Each of the `stranded` is anchored to another, so following the anchors ends in a cycle.
Error anchor_cycle(const std::vector<Request>& stranded) {
  std::vector<const Request*> path;
  const Request* request = stranded.data();
  while (!includes(path, request)) {
    path.push_back(request);
    request = &*std::ranges::find_if(
        stranded, [&](const Request& other) { return includes(other.names(), request->anchor()); });
  }
  std::string text;
  for (auto step = std::ranges::find(path, request); step != path.end(); ++step)
    text += label(**step) + " is placed by ";
  return invalid("The placements form a cycle: " + text + label(*request) + ".");
}

}  // namespace

std::string_view Request::anchor() const {
  for (const std::string* name : {&placement->inside, &placement->after, &placement->before}) {
    if (!name->empty()) return *name;
  }
  return default_batch;
}

std::vector<std::string_view> Request::names() const {
  if (rule) return {rule->name()};
  std::vector<std::string_view> names;
  append_names(*batch, names);
  return names;
}

std::vector<Request> requests_of(std::span<const Module* const> modules) {
  std::vector<Request> requests;
  for (const Module* module : modules) {
    for (const auto& placed : module->rules())
      requests.push_back({module, &placed.placement, &placed.rule, nullptr});
    for (const auto& placed : module->batches())
      requests.push_back({module, &placed.placement, nullptr, &placed.batch});
  }
  // Equal names are from one module, and keep its order.
  std::ranges::stable_sort(requests, {}, &Request::name);
  return requests;
}

std::vector<std::string_view> names_in_phases(const Module& module) {
  std::vector<std::string_view> names;
  for (const auto& phase : module.phases()) {
    for (const RuleBatch& batch : phase.batches) append_names(batch, names);
  }
  return names;
}

void check_anchors(std::span<const Module* const> modules, NameTest elsewhere) {
  std::vector<Request> stranded = requests_of(modules);
  if (stranded.empty()) return;
  std::set<std::string_view> reached;
  for (const Module* module : modules) {
    for (const auto name : names_in_phases(*module)) reached.insert(name);
  }

  std::set<std::string_view> known = reached;
  for (const Request& request : stranded) {
    for (const auto name : request.names()) known.insert(name);
  }
  for (const Request& request : stranded) {
    const Placement& placement = *request.placement;
    if (request.batch && !placement.inside.empty()) {
      throw invalid(label(request) + " is a batch, so it cannot go inside " + placement.inside +
                    ".");
    }
    for (const auto name : {request.anchor(), std::string_view(placement.after),
                            std::string_view(placement.before)}) {
      if (!name.empty() && !known.contains(name) && !elsewhere(name))
        throw unknown_name(request, name);
    }
  }

  const auto reach = [&](const Request& request) {
    if (!reached.contains(request.anchor()) && !elsewhere(request.anchor())) return false;
    for (const auto name : request.names()) reached.insert(name);
    return true;
  };
  while (!stranded.empty()) {
    if (std::erase_if(stranded, reach) == 0) throw anchor_cycle(stranded);
  }
}

bool Arrangement::Group::is_named(std::string_view name) const {
  return name == batch.name || (is_default && name == default_batch);
}

bool Arrangement::Group::has_rule(std::string_view name) const {
  return std::ranges::any_of(batch.steps,
                             [&](const auto& step) { return step.rule.name() == name; }) ||
         std::ranges::any_of(joined, [&](const Request* one) { return one->name() == name; });
}

Arrangement::Arrangement(const Module& owner, const Module::PhaseDefinition& phase,
                         std::span<const Module* const> modules)
    : phase_(phase), requests_(requests_of(modules)) {
  for (const RuleBatch& batch : phase.batches) add_group(batch, owner, nullptr);
  // What is attached may be the anchor of something else.
  for (bool grew = true; grew;) {
    grew = false;
    for (const Request& request : requests_) grew |= attach(request);
  }
}

void Arrangement::add_group(const RuleBatch& batch, const Module& module, const Request* request) {
  const auto is_declared = [](const Request* from) { return !from || from->batch; };
  for (const Group& group : groups_) {
    if (group.batch.name == batch.name && is_declared(request) && is_declared(group.request)) {
      throw invalid("The module " + module.name() + " has two batches named " + batch.name +
                    " in phase " + phase_.name + ".");
    }
  }
  Group group{{batch.name, batch.strategy, module.name()}, batch.is_default, request};
  group.batch.steps.reserve(batch.rules.size());
  for (const Rule& rule : batch.rules) group.batch.steps.push_back({rule, module.name()});
  groups_.push_back(std::move(group));
}

// True if the phase gained something.
bool Arrangement::attach(const Request& request) {
  const std::string_view anchor = request.anchor();
  const bool goes_inside = anchor == default_batch || !request.placement->inside.empty();
  if (request.rule && (goes_inside || is_rule(anchor))) {
    bool grew = false;
    for (Group& group : groups_) {
      const bool is_host = goes_inside ? group.is_named(anchor) : group.has_rule(anchor);
      if (!is_host || includes(group.joined, &request)) continue;
      group.joined.push_back(&request);
      grew = true;
    }
    return grew;
  }

  const auto neighbours = find(anchor);
  const auto is_own = [&](const Group& group) { return group.request == &request; };
  if (neighbours.empty() || std::ranges::any_of(groups_, is_own)) return false;
  if (request.batch) {
    add_group(*request.batch, *request.module, &request);
  } else {
    const bool on_demand = !request.rule->returns<Tree>() ||
                           groups_[neighbours[0]].batch.strategy == Strategy::on_demand;
    add_group({request.name(), on_demand ? Strategy::on_demand : Strategy::once, {*request.rule}},
              *request.module, &request);
  }
  return true;
}

// Counts the rules that are not attached yet, so that the answer never changes.
bool Arrangement::is_rule(std::string_view name) const {
  const auto brings_rule = [&](const Request& request) {
    if (request.rule) return request.name() == name;
    return std::ranges::any_of(request.batch->rules,
                               [&](const Rule& rule) { return rule.name() == name; });
  };
  return std::ranges::any_of(groups_, [&](const Group& group) { return group.has_rule(name); }) ||
         std::ranges::any_of(requests_, brings_rule);
}

std::vector<size_t> Arrangement::find(std::string_view name) const {
  auto found = groups_where([&](const Group& group) { return group.has_rule(name); });
  if (!found.empty()) return found;
  return groups_where([&](const Group& group) { return group.is_named(name); });
}

std::vector<size_t> Arrangement::groups_where(absl::FunctionRef<bool(const Group&)> test) const {
  std::vector<size_t> found;
  for (size_t i = 0; i < groups_.size(); ++i) {
    if (test(groups_[i])) found.push_back(i);
  }
  return found;
}

std::vector<Phase::Batch> Arrangement::in_order(NameTest uninstalled) const {
  std::vector<std::string> labels;
  labels.reserve(groups_.size());
  for (const Group& group : groups_) labels.push_back(label(group.batch.name, group.batch.module));
  Ordering order(std::move(labels), phase_.batches.size());

  for (const Request& request : requests_) {
    const Placement& placement = *request.placement;
    if (!holds(request.anchor())) continue;
    const auto is_host = [&](const Group& group) { return group.is_named(placement.inside); };
    if (!placement.inside.empty() && std::ranges::none_of(groups_, is_host)) {
      throw invalid(label(request) + " is placed inside " + placement.inside +
                    ", which is a rule and not a batch.");
    }
    if (request.batch && request.anchor() == default_batch)
      constrain(request, default_batch, true, order);
    for (const std::string* other : {&placement.after, &placement.before}) {
      if (other->empty() || (!holds(*other) && uninstalled(*other))) continue;
      constrain(request, *other, other == &placement.after, order);
    }
  }

  std::vector<Phase::Batch> batches;
  for (const size_t index : order.solve()) batches.push_back(with_joined_rules(groups_[index]));
  return batches;
}

// Adds what one `after` or `before` means for the order of the batches.
void Arrangement::constrain(const Request& request, std::string_view other, bool is_after,
                            Ordering& order) const {
  const auto others = find(other);
  const std::string wish = label(request) +
                           (is_after ? " cannot come after " : " cannot come before ") +
                           std::string(other);
  if (others.empty()) throw invalid(wish + ", which is not in phase " + phase_.name + ".");

  const auto own = groups_where([&](const Group& group) { return group.request == &request; });
  if (!own.empty()) {
    is_after ? order.put_after(own[0], others[0]) : order.put_before(own[0], others[0]);
    return;
  }
  const auto hosts =
      groups_where([&](const Group& group) { return includes(group.joined, &request); });
  if (hosts.empty() ||
      std::ranges::any_of(hosts, [&](size_t host) { return groups_[host].has_rule(other); }))
    return;
  const size_t earlier = is_after ? others.front() : hosts.front();
  const size_t later = is_after ? hosts.back() : others.back();
  if (later <= earlier && earlier < phase_.batches.size()) {
    throw invalid(wish + " from where " + std::string(request.anchor()) + " puts it.");
  }
  order.require(earlier, later);
}

Phase::Batch Arrangement::with_joined_rules(const Group& group) {
  Phase::Batch batch = group.batch;
  if (!group.joined.empty()) {
    std::vector<Phase::Step> steps = std::exchange(batch.steps, {});
    const size_t fixed = steps.size();
    for (const Request* request : group.joined)
      steps.push_back({*request->rule, request->module->name()});
    std::vector<std::string> labels;
    labels.reserve(steps.size());
    for (const Phase::Step& step : steps) labels.push_back(label(step.rule.name(), step.module));

    Ordering order(std::move(labels), fixed);
    for (size_t i = fixed; i < steps.size(); ++i) {
      const Placement& placement = *group.joined[i - fixed]->placement;
      for (size_t other = steps.size(); other-- > 0;) {
        if (other != i && steps[other].rule.name() == placement.after) order.put_after(i, other);
      }
      for (size_t other = 0; other < steps.size(); ++other) {
        if (other != i && steps[other].rule.name() == placement.before) order.put_before(i, other);
      }
    }
    for (const size_t index : order.solve()) batch.steps.push_back(std::move(steps[index]));
  }

  for (const Phase::Step& step : batch.steps) {
    if (batch.strategy == Strategy::on_demand || step.rule.returns<Tree>()) continue;
    throw invalid(label(step.rule.name(), step.module) + " returns no tree, so it cannot run in " +
                  label(batch.name, batch.module) + ", which is not an on-demand batch.");
  }
  return batch;
}

}  // namespace graft::detail

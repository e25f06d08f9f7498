#include "install/resolve.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "catalog/builds.hpp"
#include "install/conda.hpp"
#include "install/installer_specs.hpp"
#include "install/installers.hpp"
#include "install/products.hpp"
#include "install/remembering.hpp"
#include "install/routing.hpp"
#include "store/home.hpp"
#include "store/records.hpp"

namespace accelup {
namespace {

Spec pin_of(const Product& product) {
  // NVIDIA's build numbers differ between sources, and the solver knows GCC by its major.
  const size_t parts = product.name == "gcc" ? 1 : 3;
  if (!is_python_package(product.name) && !has_installer(product.name))
    return {product.name, product.version.first(parts).text()};
  return {product.name, product.version.text()};
}

bool is_same_release(const std::string& name, const Version& one, const Version& other) {
  return has_installer(name) ? is_same_release(catalog::Product::cann, one, other)
                             : one.first(3).agrees_with(other);
}

/// A file given by hand binds the rest to its CUDA or CANN.
Request request_for(const Order& order, const Recipe& before) {
  Request request = order.request;
  request.specs = order.wanted.specs;
  request.components = order.wanted.components;
  for (const Product& given : order.wanted.products) {
    if (given.name == "cuda") {
      request.specs.push_back({"cuda", given.version.first(2).text()});
    } else if (order.wanted.asks_for("cuda") && given.variant.starts_with("cuda")) {
      request.specs.push_back({"cuda", given.variant.substr(4)});
    }
  }
  append(request.specs, specs_of_installers(order.wanted));
  const Product* cann = before.product("cann");
  if (cann != nullptr && !order.wants_upgrade && !has(order.removed, "cann")) {
    request.own_cann = cann->version;
  }
  return request;
}

Request holding(Request request, const Order& order, const Recipe& before) {
  const auto is_held = [&](const Product& product) {
    return order.wanted.asks_for(product.name) && !has(order.renewed, product.name) &&
           std::ranges::all_of(order.wanted.specs, [&](const Spec& spec) {
             return spec.name != product.name || spec.allows(product.version);
           });
  };
  for (const Product& product : before.products) {
    // The compiler that came with a toolkit stays with it. From inside the environment it would
    // pass for the system's.
    const Product* toolkit = before.product("cuda");
    const bool came_along = product.name == "gcc" && !before.asks_for("gcc") &&
                            !order.wanted.asks_for("gcc") && toolkit != nullptr &&
                            is_held(*toolkit);
    if (is_held(product) || came_along) request.specs.push_back(pin_of(product));
  }
  return request;
}

class Resolver {
 public:
  Resolver(Site& site, const Snapshot& machine, const Order& order, const Recipe& before)
      : machine_(machine),
        order_(order),
        before_(before),
        sources_(site, order.wanted, machine.system.glibc.value()),
        request_(request_for(order, before)),
        has_conda_(find_conda(site.host).has_value()) {}

  [[nodiscard]] Solution solution() const {
    const Request held = holding(request_, order_, before_);
    Solution found = solve(machine_, held);
    if (std::holds_alternative<Plan>(found) || held.specs == request_.specs) return found;
    return solve(machine_, request_);
  }

  Result<Resolved> run() {
    while (true) {
      Solution found = solution();
      if (auto* conflict = std::get_if<Conflict>(&found)) {
        if (lacks_.empty()) return Resolved(std::move(*conflict));
        return nothing_fits();
      }
      Resolution resolution{order_.wanted, std::get<Plan>(std::move(found)), {}};
      const auto is_whole = fill(resolution);
      if (!is_whole) return is_whole.error();
      if (*is_whole) return Resolved(std::move(resolution));
    }
  }

 private:
  struct Lack {
    Choice choice;
    Message why;
  };

  [[nodiscard]] Error nothing_fits() const {
    // Once one product has run out, the solver goes on to try other releases of the rest.
    const auto* never =
        first_where(request_.unavailable, [&](auto& one) { return !has(offered_, one.name); });
    const std::string& name = (never != nullptr ? *never : request_.unavailable.back()).name;
    const Lack& best = lacks_.at(name);
    return {msg("source.nothing_fits", {{"name", product_fact(name, "title")}}).because(best.why),
            has_installer(name)
                ? msg("installer.by_hand", {{"page", product_fact(name, "page")}})
                : msg("source.nothing_fits_hint", {{"page", product_fact(name, "page")}})};
  }

  [[nodiscard]] std::optional<Offer> kept(const Choice& choice) const {
    const Recipe& wanted = order_.wanted;
    const Product* old = before_.product(choice.name);
    if (old == nullptr || has(order_.renewed, choice.name) || old->variant != choice.variant ||
        !is_same_release(choice.name, old->version, choice.version) ||
        before_.platform != wanted.platform || before_.has_static != wanted.has_static ||
        (choice.name == "cuda" && before_.components != wanted.components)) {
      return std::nullopt;
    }
    Offer offer{.version = old->version};
    for (const Artifact& artifact : before_.artifacts) {
      if (artifact.product == choice.name && artifact.source != Source::file) {
        offer.artifacts.push_back(artifact);
      }
    }
    return offer.artifacts.empty() ? std::nullopt : std::optional(offer);
  }

  /// The chip's tag, where its operator package was given by hand.
  [[nodiscard]] std::optional<std::string> given_operators() const {
    const Artifact* file = first_where(order_.wanted.artifacts,
                                       [](auto& one) { return one.component == "operators"; });
    if (file == nullptr) return std::nullopt;
    return std::string(after(file->name, "operators-"));
  }

  Result<Offer> offer_for(const Choice& choice) {
    if (auto offer = kept(choice)) return *offer;
    const std::string key = join({choice.name, choice.version.text(), choice.variant}, " ");
    if (const auto known = offers_.find(key); known != offers_.end()) {
      // The solver has nothing else to try, as with a release that is newer than the catalog.
      if (known->second.lack) return nothing_fits();
      return known->second;
    }
    Choice needed = choice;
    // The source need not have the operators that were given by hand.
    if (choice.name == "cann" && given_operators()) needed.variant.clear();
    auto offer = sources_.offer(needed);
    if (offer) offers_[key] = *offer;
    return offer;
  }

  /// False if a source lacks one of the plan's releases, which is then ruled out.
  Result<bool> fill(Resolution& resolution) {
    Recipe& recipe = resolution.recipe;
    std::vector<Message>& notes = resolution.plan.notes;
    for (const Choice& choice : resolution.plan.packages) {
      const bool is_given = order_.wanted.product(choice.name) != nullptr;
      if (choice.is_installed || (is_given && !order_.wanted.asks_for(choice.name))) continue;
      // The libraries are of use even while nvcc lacks its compiler.
      if (choice.name == "gcc" && !order_.wanted.asks_for("gcc") && !has_conda_ && !kept(choice)) {
        notes.push_back(msg("source.no_conda_for_gcc", {{"version", choice.version.text()}}));
        continue;
      }
      auto offer =
          is_python_package(choice.name) ? sources_.leave_to_pip(choice) : offer_for(choice);
      if (!offer) return offer.error();
      if (offer->lack) {
        lacks_.try_emplace(choice.name, Lack{choice, *offer->lack});
        request_.unavailable.push_back({choice.name, choice.version, choice.variant});
        return false;
      }
      add_once(offered_, choice.name);
      const Version version = offer->version.value_or(choice.version);
      std::erase_if(recipe.products,
                    [&](const Product& given) { return given.name == choice.name; });
      const auto operators = choice.name == "cann" ? given_operators() : std::nullopt;
      recipe.products.push_back({choice.name, version, operators.value_or(choice.variant)});
      for (Artifact& artifact : offer->artifacts) {
        const bool is_replaced = std::ranges::any_of(order_.wanted.artifacts, [&](auto& given) {
          return !given.component.empty() && given.component == artifact.component;
        });
        if (!is_replaced) recipe.artifacts.push_back(std::move(artifact));
      }
      append(notes, std::move(offer->notes));
      const auto lack = lacks_.find(choice.name);
      if (lack != lacks_.end() &&
          !is_same_release(choice.name, lack->second.choice.version, version)) {
        notes.push_back(msg("source.next_best", {{"name", choice.name},
                                                 {"best", lack->second.choice.version.text()},
                                                 {"version", version.text()}}));
      }
    }
    recipe.pip_steps.insert(recipe.pip_steps.begin(), resolution.plan.pip_steps.begin(),
                            resolution.plan.pip_steps.end());
    if (recipe.pip_steps == before_.pip_steps) recipe.pip_pins = before_.pip_pins;
    leave_out_given(resolution.plan, order_.wanted);
    return true;
  }

  const Snapshot& machine_;
  const Order& order_;
  const Recipe& before_;
  Sources sources_;
  Request request_;
  bool has_conda_;
  std::map<std::string, Offer> offers_;
  std::vector<std::string> offered_;
  std::map<std::string, Lack> lacks_;  ///< For each product, the best release that was not there.
};

std::optional<Error> check_removals(const Order& order, const Plan& plan) {
  const Choice* back = first_where(plan.packages, [&](const Choice& choice) {
    return !choice.is_installed && has(order.removed, choice.name);
  });
  if (back == nullptr) return std::nullopt;
  return Error{msg("remove.needed", {{"name", back->name}})};
}

}  // namespace

Result<Resolved> resolve(Site& site, const Snapshot& found, const Order& order,
                         const Recipe& before) {
  if (auto error = check_one_release(order.wanted)) return *error;
  if (order.wanted.specs.empty() && specs_of_installers(order.wanted).empty()) {
    return Resolved(Resolution{.recipe = order.wanted});
  }
  const Snapshot machine = machine_for_installers(found, order.wanted);
  Resolver resolver(site, machine, order, before);
  const Solution first = resolver.solution();
  if (const auto* conflict = std::get_if<Conflict>(&first)) {
    return Resolved(naming_installers(*conflict, order.wanted));
  }
  if (auto error = check_removals(order, std::get<Plan>(first))) return *error;
  const std::string memory = memory_for(site, order, before, std::get<Plan>(first));
  if (const auto earlier =
          order.renewed.empty() && !order.wants_upgrade ? recall(site, memory) : std::nullopt) {
    auto again = Resolver(site, machine, order, *earlier).run();
    if (auto* resolution = again ? std::get_if<Resolution>(&*again) : nullptr) {
      for (Choice& choice : resolution->plan.packages) choice.reason = msg("source.as_before");
    }
    return again;
  }
  auto resolved = resolver.run();
  if (auto* resolution = resolved ? std::get_if<Resolution>(&*resolved) : nullptr) {
    resolution->memory = memory;
    if (order.renewed.empty() && !order.wants_upgrade) recognise_wheels(site, resolution->recipe);
  }
  return resolved;
}

Resolved replay(const Snapshot& machine, const Recipe& recipe, Request request) {
  request.specs = recipe.specs;
  append(request.specs, specs_of_installers(recipe));
  if (request.specs.empty()) return Resolution{.recipe = recipe};
  const bool needs_cann = may_need_cann(request.specs);
  request.components = recipe.components;
  for (const Product& product : recipe.products) {
    const bool is_implied = needs_cann && is_one_of(product.name, {"cann", "torch-npu"});
    if (recipe.asks_for(product.name) || is_implied) request.specs.push_back(pin_of(product));
  }
  Solution solution = solve(machine_for_installers(machine, recipe), request);
  if (auto* conflict = std::get_if<Conflict>(&solution)) {
    conflict->ways_out.insert(conflict->ways_out.begin(), msg("lock.misfit"));
    return naming_installers(std::move(*conflict), recipe);
  }
  Plan& plan = std::get<Plan>(solution);
  for (Choice& choice : plan.packages) choice.reason = msg("lock.reason");
  if (first_where(plan.packages, [](auto& one) { return one.name == "gcc"; }) != nullptr &&
      recipe.product("gcc") == nullptr) {
    plan.notes.push_back(msg("lock.needs_compiler"));
  }
  const Choice* cann = first_where(plan.packages, [](auto& one) { return one.name == "cann"; });
  if (cann != nullptr && !cann->is_installed && recipe.product("cann") == nullptr) {
    plan.notes.push_back(msg("installer.lock_needs_cann", {{"version", cann->version.text()}}));
  }
  leave_out_given(plan, recipe);
  return Resolution{recipe, std::move(plan), {}};
}

}  // namespace accelup

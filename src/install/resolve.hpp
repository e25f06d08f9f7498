#pragma once

#include <string>
#include <variant>
#include <vector>

#include "environment/recipe.hpp"
#include "install/order.hpp"

// From what is asked for to exact archives: the solver's plan, narrowed to what the sources have.
namespace accelup {

struct Resolution {
  Recipe recipe;
  Plan plan;
  /// Under this name the recipe can be remembered once its archives are in the store.
  std::string memory;
};

using Resolved = std::variant<Resolution, Conflict>;

/// Keeps what `before` has wherever that still fits.
Result<Resolved> resolve(Site& site, const Snapshot& found, const Order& order,
                         const Recipe& before);

/// A locked recipe as it is, or why it does not fit this machine.
Resolved replay(const Snapshot& machine, const Recipe& recipe, Request request);

}  // namespace accelup

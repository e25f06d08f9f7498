#pragma once

#include <optional>
#include <string>

#include "install/order.hpp"
#include "solver/plan.hpp"

// Spares a second environment the questions to the sources.
namespace accelup {

/// The file for what the sources answer to this order.
std::string memory_for(const Site& site, const Order& order, const Recipe& before,
                       const Plan& plan);
/// pip tells no digest in advance, so a wheel that another environment has is known by its name.
void recognise_wheels(Site& site, Recipe& recipe);
/// What it holds, if that is recent and all of it is in the store.
std::optional<Recipe> recall(Site& site, const std::string& memory);
/// Lets the same order go without the network for a day, while the store has all of it.
void remember(Site& site, const std::string& memory, const Recipe& recipe);

}  // namespace accelup

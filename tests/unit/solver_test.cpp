// The solver against brute force, on random machines and requests over the real catalog.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "report/language.hpp"
#include "report/wording.hpp"
#include "solver/plan.hpp"
#include "solver_oracle.hpp"

namespace accelup {
namespace {

using catalog::Product;
using oracle::World;

template <class T>
T any_of(const std::vector<T>& values) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::elementOf(values));
}

size_t below(size_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, limit));
}

std::optional<Version> any_version(const std::vector<std::string>& texts) {
  return Version::parse(any_of(texts));
}

World any_world() {
  World world{.is_windows = below(4) == 0,
              .python = any_version({"", "", "3.8", "3.10", "3.11", "3.12", "3.13", "3.14"}),
              .glibc = any_version({"", "2.17", "2.27", "2.35", "2.39"})};
  world.has_windows_driver = world.is_windows || below(8) == 0;
  world.driver =
      world.has_windows_driver
          ? any_version({"", "472.12", "527.56", "551.61", "561.09", "576.88", "591.44"})
          : any_version({"", "", "440.118.02", "470.256.02", "525.60.13", "535.104.05", "550.54.14",
                         "570.86.15", "580.95.05", "595.58.03", "620.10.01"});
  for (size_t count = below(3); count > 0; --count) {
    add_once(world.gpus, any_of<uint32_t>({37, 52, 61, 70, 75, 80, 86, 86, 89, 89, 90, 100, 120}));
  }
  // Brute force takes the product of the lists' lengths, so the wishes stop where that is large.
  constexpr size_t most_assignments = 10'000;
  size_t assignments = 1;
  for (size_t count = 1 + below(5); count > 0; --count) {
    oracle::Wish wish{below(4) == 0
                          ? Product::cuda
                          : static_cast<Product>(static_cast<size_t>(Product::torch) + below(10)),
                      {}};
    if (std::ranges::any_of(world.wishes,
                            [&](auto& other) { return other.product == wish.product; }))
      continue;
    const auto& builds = catalog::builds_of(wish.product);
    const Version& model = builds[below(builds.size())].version;
    for (size_t parts = std::min(below(3), model.size()); wish.prefix.size() < parts;) {
      wish.prefix.push_back(model.at(wish.prefix.size()));
    }
    assignments *= wish.prefix.size() == 2 ? 4 : builds.size() / 2;
    if (assignments > most_assignments) break;
    world.wishes.push_back(wish);
  }
  return world;
}

Spec spec_of(const oracle::Wish& wish) {
  std::vector<std::string> numbers;
  numbers.reserve(wish.prefix.size());
  for (const uint32_t number : wish.prefix) numbers.push_back(std::to_string(number));
  return {name_of(wish.product), join(numbers, ".")};
}

Solution solve(const World& world) {
  Snapshot machine;
  std::vector<Device> devices;
  devices.reserve(world.gpus.size());
  for (const uint32_t gpu : world.gpus) {
    devices.push_back({.vendor = "nvidia", .arch = catalog::arch_name(gpu)});
  }
  machine.devices = devices;
  if (world.has_windows_driver) machine.system.os = world.is_windows ? Os::windows : Os::wsl;
  machine.system.glibc = Fact<Version>::known_or_absent(world.glibc);
  machine.nvidia.driver = Fact<Version>::known_or_absent(world.driver);
  Request request{.python = world.python};
  for (const oracle::Wish& wish : world.wishes) request.specs.push_back(spec_of(wish));
  for (const auto* build : world.lacking) {
    request.unavailable.push_back({name_of(build->product), build->version, build->variant});
  }
  return accelup::solve(machine, request);
}

void log(const World& world) {
  for (const uint32_t gpu : world.gpus) RC_LOG() << " --gpu sm_" << gpu;
  if (world.driver) RC_LOG() << " --driver " << world.driver->text();
  if (world.python) RC_LOG() << " --python-version " << world.python->text();
  if (world.glibc) RC_LOG() << " --glibc " << world.glibc->text();
  if (world.has_windows_driver) RC_LOG() << (world.is_windows ? " --os windows" : " --os wsl");
  for (const oracle::Wish& wish : world.wishes) RC_LOG() << " " << spec_of(wish).text();
  RC_LOG() << ", lacking " << world.lacking.size() << "\n";
}

/// The world with only the named specs and facts. Without Windows it is WSL, on the same driver.
World part_of(World world, const std::vector<std::string>& names) {
  std::erase_if(world.wishes, [&](auto& wish) { return !has(names, spec_of(wish).text()); });
  std::erase_if(world.gpus, [&](uint32_t gpu) { return !has(names, catalog::arch_name(gpu)); });
  const auto keep = [&](std::optional<Version>& fact, const std::string& label) {
    if (fact && !has(names, label + fact->text())) fact.reset();
  };
  keep(world.driver, "--driver ");
  keep(world.python, "Python ");
  keep(world.glibc, "glibc ");
  if (!has(names, "--source")) world.lacking.clear();
  if (world.is_windows && !has(names, "Windows")) {
    world.is_windows = false;
    world.glibc.reset();
  }
  return world;
}

void check_is_worded(const Message& message) {
  RC_ASSERT(template_in(Language::english, message.key).has_value());
  RC_ASSERT(!contains_any(words(message), {"{", " ?", "?)"}));
}

void check_plan(const Plan& plan, const oracle::Assignment& best) {
  std::set<std::string> planned;
  std::set<std::string> expected;
  for (const Choice& choice : plan.packages) {
    planned.insert(choice.name + " " + choice.version.text() + " " + choice.variant);
    check_is_worded(choice.reason);
  }
  for (const auto* build : best) {
    expected.insert(name_of(build->product) + " " + build->version.text() + " " + build->variant);
  }
  RC_ASSERT(planned == expected);
  for (const Message& note : plan.notes) check_is_worded(note);
}

void check_conflict(const Conflict& conflict, const World& world) {
  RC_LOG() << join(conflict.clash, ", ") << "\n";
  RC_ASSERT(!oracle::has_assignment(part_of(world, conflict.clash)));
  for (const std::string& name : conflict.clash) {
    std::vector<std::string> fewer = conflict.clash;
    std::erase(fewer, name);
    RC_ASSERT(oracle::has_assignment(part_of(world, fewer)));
  }
  RC_ASSERT(!conflict.ways_out.empty());
  check_is_worded(conflict.message);
  for (const Message& line : conflict.evidence) check_is_worded(line);
  for (const Message& way : conflict.ways_out) check_is_worded(way);
}

TEST(Solver, AgreesWithBruteForce) {
  int plans = 0;
  int conflicts = 0;
  EXPECT_TRUE(rc::check([&] {
    World world = any_world();
    // As an install does where its source lacks what was planned.
    for (size_t rounds = 1 + below(3); rounds > 0; --rounds) {
      log(world);
      const auto best = oracle::best_assignment(world);
      const Solution solution = solve(world);
      RC_ASSERT(std::holds_alternative<Plan>(solution) == best.has_value());
      if (!best) {
        ++conflicts;
        return check_conflict(std::get<Conflict>(solution), world);
      }
      ++plans;
      check_plan(std::get<Plan>(solution), *best);
      world.lacking.push_back(best->at(below(best->size())));
    }
  }));
  EXPECT_GT(plans, 50);
  EXPECT_GT(conflicts, 50);
}

}  // namespace
}  // namespace accelup

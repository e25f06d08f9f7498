#pragma once

#include <optional>
#include <string>
#include <vector>

#include "environment/recipe.hpp"
#include "install/site.hpp"

namespace accelup {

/// The user's mirror of it, if any. Recipes name PyTorch's own index, so that no mirror's address
/// or password is stored.
std::string index_to_use(const Site& site, const std::string& index);

/// Changes one Python's packages, through uv or pip.
class PipInstaller {
 public:
  using Line = std::vector<std::string>;

  PipInstaller(Site& site, std::string interpreter)
      : site_(site), interpreter_(std::move(interpreter)) {}

  std::optional<Error> install(const PipStep& step, const Line& pins, Line words = {});
  std::optional<Error> uninstall(const std::string& package);

 private:
  std::optional<Error> run(const std::string& verb, Line arguments, const Variables& variables);

  Site& site_;
  std::string interpreter_;
};

/// For a bundle: the wheels of every step, with all that they depend on.
std::optional<Error> download_wheels(Site& site, const Recipe& recipe,
                                     const std::optional<std::string>& python_version,
                                     const std::string& folder);

}  // namespace accelup

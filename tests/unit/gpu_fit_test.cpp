#include "rules/gpu_fit.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace accelup {
namespace {

catalog::Capability any_gpu() { return (*rc::gen::elementOf(catalog::architectures())).capability; }

GpuTarget any_target() {
  const bool is_ptx = *rc::gen::arbitrary<bool>();
  const std::string number = std::to_string(any_gpu());
  GpuTarget target{.name = (is_ptx ? "compute_" : "sm_") + number, .count = 1};
  target.name += *rc::gen::element<std::string>("", "", "a", "f");
  if (is_ptx) target.isa = Version{*rc::gen::inRange(7U, 10U), *rc::gen::inRange(0U, 9U)};
  return target;
}

// `Fit` is ordered from best to worst.
TEST(GpuFit, NeitherAnotherTargetNorANewerDriverMakesItWorse) {
  EXPECT_TRUE(rc::check([] {
    const catalog::Capability gpu = any_gpu();
    const Version driver{12, *rc::gen::inRange(0U, 10U)};
    GpuCode code{.targets = {any_target(), any_target()}};
    const Fit before = fit_of(code, gpu, driver).fit;
    RC_ASSERT(fit_of(code, gpu, Version{13, 0}).fit <= before);
    code.targets.push_back(any_target());
    RC_ASSERT(fit_of(code, gpu, driver).fit <= before);
  }));
}

}  // namespace
}  // namespace accelup

#include "binary/kernel_module.hpp"

#include "fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace accelup;
  const auto module = read_kernel_module(fuzz::view_of(data, size));
  fuzz::require(!module || module->is_signed || !module->signer);
  return 0;
}

#include "binary/kernel_module.hpp"

#include <gtest/gtest.h>

#include <string>

namespace accelup {
namespace {

using namespace std::string_literals;

TEST(KernelModule, FindsTheWholeVersionWhereverABlockEnds) {
  constexpr size_t block_size = size_t{256} << 10U;
  const std::string modinfo = "\0srcversion=111.22\0version=580.65.06\0"s;
  for (size_t before = 0; before <= modinfo.size(); ++before) {
    const auto info = read_kernel_module(std::string(block_size - before, 'x') + modinfo + "tail");
    ASSERT_TRUE(info && info->version) << before;
    EXPECT_EQ(info->version->text(), "580.65.06") << before;
  }
}

TEST(KernelModule, FindsASignatureThatStraddlesTwoBlocks) {
  constexpr size_t block_size = size_t{256} << 10U;
  const std::string signature = "\x06\x03\x55\x04\x03\x0c\x03key"s;
  const std::string tail = signature + std::string(11, '\0') + static_cast<char>(signature.size()) +
                           "~Module signature appended~\n";
  for (size_t before = 0; before <= tail.size(); ++before) {
    const auto info = read_kernel_module(std::string(block_size - before, 'x') + tail);
    ASSERT_TRUE(info && info->is_signed) << before;
    EXPECT_EQ(info->signer, "key") << before;
  }
}

}  // namespace
}  // namespace accelup

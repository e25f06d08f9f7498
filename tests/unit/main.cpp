#include <gtest/gtest.h>

#include <cstdlib>

int main(int count, char** words) {
  // One seed, so that a failure repeats. Set RC_PARAMS to try others.
  ::setenv("RC_PARAMS", "seed=20261225 max_success=300", 0);
  testing::InitGoogleTest(&count, words);
  return RUN_ALL_TESTS();
}

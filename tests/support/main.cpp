#include <cstdlib>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
  // Properties are seeded and quick, unless the caller asks for something else.
  setenv("RC_PARAMS", "seed=1 max_success=1000", 0);  // NOLINT(concurrency-mt-unsafe)
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}

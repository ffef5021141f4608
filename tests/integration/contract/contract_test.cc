#include "tests/integration/contract/suite/contract.h"

#include "tests/integration/contract/x_stages.h"

namespace steadyhand::testing {

// tests/vm runs the same suite on QEMU.
INSTANTIATE_TEST_SUITE_P(Xvfb, DesktopContract, ::testing::Values(&MakeStage<XvfbStage>));
INSTANTIATE_TEST_SUITE_P(TigerVnc, DesktopContract, ::testing::Values(&MakeStage<TigerStage>));

}  // namespace steadyhand::testing

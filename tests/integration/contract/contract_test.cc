#include "tests/integration/contract/suite/contract.h"

#include "tests/integration/contract/x_stages.h"

namespace steadyhand::testing {

// tests/vm runs the same suite on QEMU.
INSTANTIATE_TEST_SUITE_P(, DesktopContract,
                         ::testing::Values(Backend{"Xvfb", MakeStage<XvfbStage>},
                                           Backend{"TigerVnc", MakeStage<TigerStage>}),
                         ::testing::PrintToStringParamName());

}  // namespace steadyhand::testing

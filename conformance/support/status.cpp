#include "conformance/support/status.hpp"

namespace understudy::conformance {

void require_success(hipError_t status, std::string_view call, std::source_location where) {
  if (status != hipSuccess) {
    cases::abandon(std::string(call) + " returned " + status_name(status), where);
  }
}

void expect_released(hipError_t status, std::string_view call) {
  if (status != hipSuccess) ADD_FAILURE() << call << " returned " << status_name(status);
}

}  // namespace understudy::conformance

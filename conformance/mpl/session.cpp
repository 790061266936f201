#include "conformance/mpl/session.hpp"

namespace understudy::conformance::mpl {

void require_ok(int status, std::string_view call, std::source_location where) {
  if (status == MPL_SUCCESS) return;
  cases::subject_returned_error();
  cases::abandon(std::string(call) + " returned MPL error " + std::to_string(status), where);
}

testing::AssertionResult refused(int status) {
  if (status == MPL_SUCCESS) return testing::AssertionFailure() << "it returned MPL_SUCCESS";
  cases::subject_returned_error();
  return testing::AssertionSuccess();
}

Session::Session() { MPL_OK(init(&device_count, &max_id)); }

Session::~Session() { EXPECT_EQ(MPL_gpu_finalize(), MPL_SUCCESS); }

Held::~Held() {
  // A second try, because the call may have failed before it came to the release itself.
  if (pointer_ && release() != MPL_SUCCESS && release() != MPL_SUCCESS) {
    ADD_FAILURE() << "what the case made could not be given back";
  }
}

int Held::release() {
  const int status = give_back_(pointer_);
  if (status == MPL_SUCCESS) {
    pointer_ = nullptr;
  } else {
    cases::subject_returned_error();
  }
  return status;
}

MPL_gpu_device_handle_t handle_of(int local_id) {
  MPL_gpu_device_handle_t device{};
  MPL_OK(get_handle(local_id, &device));
  return device;
}

MPL_pointer_attr_t query(const void* pointer) {
  // Values that no answer has, so that one left unwritten shows.
  MPL_pointer_attr_t attributes{.type = MPL_GPU_POINTER_DEV, .device = -99};
  MPL_OK(MPL_gpu_query_pointer_attr(pointer, &attributes));
  return attributes;
}

int local_id_of(const MPL_pointer_attr_t& attributes) {
  int local_id = -99;
  MPL_OK(get_local_id(attributes.device, &local_id));
  return local_id;
}

void WithGpu::SetUp() {
  NEEDS(a_device());
  session_.emplace();
}

}  // namespace understudy::conformance::mpl

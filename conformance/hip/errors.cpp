#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

using errors = WithDevice;

void cause_an_error() { ASSERT_EQ(hipSetDevice(-1), hipErrorInvalidDevice); }

TEST_F(errors, GetClearsTheLastErrorAndPeekDoesNot) {
  checks("hipGetLastError resets the last error; hipPeekAtLastError keeps it");
  answer("at first", hipPeekAtLastError(), hipSuccess);
  cause_an_error();
  answer("peek", hipPeekAtLastError(), hipErrorInvalidDevice);
  answer("peek again", hipPeekAtLastError(), hipErrorInvalidDevice);
  answer("get", hipGetLastError(), hipErrorInvalidDevice);
  answer("get again", hipGetLastError(), hipSuccess);
}

TEST_F(errors, LaterErrorReplacesAnEarlierOne) {
  checks("hipGetLastError: the most recent error of the thread");
  cause_an_error();
  ASSERT_EQ(hipMalloc(nullptr, 64), hipErrorInvalidValue);
  answer("last", hipGetLastError(), hipErrorInvalidValue);
}

TEST_F(errors, SuccessOverwritesTheLastErrorBeforeRocm7) {
  checks("hipGetLastError: from ROCm 7 an error is kept until it is read");
  cause_an_error();
  current_device();
  answer("last", hipGetLastError(), since({7, 0}, hipErrorInvalidDevice, hipSuccess));
}

TEST_F(errors, NotReadyIsTheLastErrorBeforeRocm7) {
  checks("hipGetLastError: from ROCm 7 hipErrorNotReady does not count as an error");
  const Stream stream;
  const Gate gate(stream);
  ASSERT_EQ(hipStreamQuery(stream), hipErrorNotReady);
  answer("last", hipGetLastError(), since({7, 0}, hipSuccess, hipErrorNotReady));
}

TEST_F(errors, BelongToTheirThread) {
  checks("hipGetLastError: each thread has its own");
  cause_an_error();
  on_another_thread([] {
    answer("other thread", hipGetLastError(), hipSuccess);
    ASSERT_EQ(hipMalloc(nullptr, 64), hipErrorInvalidValue);
  });
  answer("this thread", hipGetLastError(), hipErrorInvalidDevice);
}

TEST_F(errors, HaveANameAndADescription) {
  checks("hipGetErrorName, hipGetErrorString");
  answer("name", hipGetErrorName(hipErrorInvalidValue), "hipErrorInvalidValue");
  answer("description", hipGetErrorString(hipErrorInvalidValue),
         since<std::string_view>({5, 3}, "invalid argument", "hipErrorInvalidValue"));
}

}  // namespace
}  // namespace understudy::conformance::hip

#include "adapters/ur-hip/common/reply.hpp"

#include <cstring>

namespace understudy::adapters::ur_hip {

void Reply::bytes(const void* answer, std::size_t size_bytes) const {
  void* destination = reserve(size_bytes);
  if (destination != nullptr && size_bytes != 0) std::memcpy(destination, answer, size_bytes);
}

void* Reply::reserve(std::size_t size_bytes) const {
  require(value_ != nullptr || size_bytes_ != nullptr, UR_RESULT_ERROR_INVALID_NULL_POINTER,
          "the query asks for neither a value nor a size");
  require(value_ == nullptr || capacity_bytes_ >= size_bytes, UR_RESULT_ERROR_INVALID_SIZE,
          "the answer does not fit in propSize bytes");
  if (size_bytes_ != nullptr) *size_bytes_ = size_bytes;
  return value_;
}

void unknown_query() { throw Error(UR_RESULT_ERROR_INVALID_ENUMERATION, "there is no such query"); }

void unsupported_query() {
  throw Error(UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION, "HIP has no answer to this query");
}

}  // namespace understudy::adapters::ur_hip

// mpl-list-devices: prints the identity of each device that it sees, one a line.

#include <cstdio>

#include "adapters/mpl/hip/machine_listing.hpp"

int main() {
  using namespace understudy::adapters::mpl;
  return entry_point([] {
    int count = 0;
    check(hipGetDeviceCount(&count));
    for (int device = 0; device < count; ++device) std::puts(device_identity(device).c_str());
  });
}

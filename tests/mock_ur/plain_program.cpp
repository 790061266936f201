// It links a mock and no GoogleTest, whose headers are on the include path all the same.

#include <understudy/ur_machine.hpp>

int main() {
  const understudy::UrMachine machine(3);
  uint32_t count = 0;
  urDeviceGet(machine.platform(), UR_DEVICE_TYPE_ALL, 0, nullptr, &count);
  return count == 3 ? 0 : 1;
}

#pragma once

#include <vector>

#include "mocks/ur/state/object.hpp"

namespace understudy::mocks::ur {

/// Those that a context or a program was made for. One that a callback made has them all.
std::vector<ur_device_handle_t> devices_of(Object& object);
void set_devices(Object& object, const ur_device_handle_t* devices, uint32_t count);

}  // namespace understudy::mocks::ur

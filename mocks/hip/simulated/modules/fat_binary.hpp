#pragma once

// The kernels and variables that a program built by hipcc registers as it is loaded. The program
// names them by the addresses of their stand-ins on the host.

#include "mocks/hip/simulated/modules/module.hpp"

namespace understudy::mocks::hip {

/// A launch with no code for its device is also a finding. Few programs look for the error of a
/// launch, so they would pass with no kernel run.
enum class Purpose : bool { other, launch };

/// Ends the call with `if_unknown` for an address that was not registered, and with `if_no_code`
/// where the program was not built for the device.
Function& registered_function(const void* host_function, int device,
                              Purpose purpose = Purpose::other,
                              hipError_t if_unknown = hipErrorInvalidDeviceFunction,
                              hipError_t if_no_code = hipErrorInvalidDeviceFunction);

/// Its memory on the current device. Ends the call where there is none.
std::span<std::byte> registered_variable(const void* host_variable);

/// Of those bytes of it. Ends the call, with a finding, where it does not have them.
void* address_in_variable(const void* symbol, size_t size, size_t offset);

/// By a module's function, or by its stand-in on the host.
Function& function_named(const void* name, int device, Purpose purpose = Purpose::other);

}  // namespace understudy::mocks::hip

#pragma once

// The kernels and variables that a program built by hipcc registers as it is loaded. The program
// names them by the addresses of their stand-ins on the host.

#include "mocks/hip/simulated/modules/module.hpp"

namespace understudy::mocks::hip {

/// Ends the call with `if_unknown` for an address that was not registered, and with `if_no_code`
/// where the program was not built for the device.
Function& registered_function(const void* host_function, int device,
                              hipError_t if_unknown = hipErrorInvalidDeviceFunction,
                              hipError_t if_no_code = hipErrorInvalidDeviceFunction);

/// Raises a finding where the program was not built for the device. Few programs look for the error
/// of a launch, so they would pass with no kernel run.
void check_program_has_code(const void* host_function, int device);

/// Its memory on the current device. Ends the call where there is none.
std::span<std::byte> registered_variable(const void* host_variable);

/// Of those bytes of it. Ends the call, with a finding, where it does not have them.
void* address_in_variable(const void* symbol, size_t size, size_t offset);

/// By a module's function, or by its stand-in on the host.
Function& function_named(const void* name, int device);

}  // namespace understudy::mocks::hip

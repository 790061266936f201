#pragma once

// What the generated exports and the rest of the forwarder know of each other. Only the exports
// are compiled for each ABI: the rest reads a call through its signature.

#include <span>

#include "harness/runtime/registry/dispatch.hpp"

namespace understudy::mocks::hip {

/// Every export calls this.
registry::Status enter(registry::Binding& binding, void** arguments);

/// A binding's behaviour calls the function that has its index in `real_functions`.
std::span<registry::Binding> bindings();
extern void* real_functions[];
extern const char* const real_symbols[];
extern const int forwarded_abi;

}  // namespace understudy::mocks::hip

#pragma once

namespace understudy::adapters::mpl {

void remove_free_hooks();

/// The runtime's own free, after the hooks. Whether it succeeded.
bool free_with_hooks(void* pointer);

/// For memory that the caller was never given.
void free_without_hooks(void* pointer);

}  // namespace understudy::adapters::mpl

#pragma once

namespace understudy::adapters::mpl {

/// Whether MPL_gpu_init found no GPU. It outlasts MPL_gpu_finalize, as host memory may.
bool gpu_is_absent();

}  // namespace understudy::adapters::mpl

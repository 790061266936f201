// One platform table, as other headers would have it. VARIANT says how it differs.

#include <ur_api.h>

#include <algorithm>
#include <string_view>

namespace fake {

// In a namespace, as some adapters have theirs, so that the symbol is mangled.
ur_result_t urPlatformGetInfo() { return UR_RESULT_ERROR_INVALID_PLATFORM; }

}  // namespace fake

extern "C" ur_result_t urGetPlatformProcAddrTable(ur_api_version_t /*version*/, void** slots) {
  constexpr std::string_view variant = VARIANT;
  void* const function = reinterpret_cast<void*>(fake::urPlatformGetInfo);
  if (variant == "other_version") return UR_RESULT_ERROR_UNSUPPORTED_VERSION;
  if (variant == "longer") std::fill_n(slots, 200, function);
  if (variant == "shifted") slots[0] = function;
  if (variant == "shared_function") std::fill_n(slots, 2, function);
  return UR_RESULT_SUCCESS;
}

#ifdef EXTRA_TABLE
extern "C" ur_result_t urGetTeleportExpProcAddrTable() { return UR_RESULT_SUCCESS; }
#endif

// An adapter with every table and one function. Most of the other fakes depend on it, and so have
// only to define what they get wrong.

#include <ur_api.h>

extern "C" ur_result_t urAdapterGet(uint32_t /*capacity*/, ur_adapter_handle_t* /*adapters*/,
                                    uint32_t* count) {
  *count = 1;
  return UR_RESULT_SUCCESS;
}

"""What UR's releases spell differently, so that code can use either spelling with any of them."""

from . import cpp
from .model import Api

RENAMED = [
    ("UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORTED", "UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT"),
    ("UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORTED", "UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT"),
    ("UR_COMMAND_COMMAND_BUFFER_ENQUEUE_EXP", "UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP"),
    ("UR_USM_MIGRATION_FLAG_DEFAULT", "UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE"),
    ("UR_DEVICE_INFO_IMAGE_SUPPORTED", "UR_DEVICE_INFO_IMAGE_SUPPORT"),
    ("UR_ADAPTER_BACKEND_HIP", "UR_BACKEND_HIP"),
    ("UR_PLATFORM_BACKEND_HIP", "UR_BACKEND_HIP"),
]


def renames_header(api: Api) -> str:
    present = {each.name for type_ in api.enumerations().values() for each in type_.enumerators}
    aliases = {
        missing: there
        for pair in RENAMED
        for missing, there in (pair, pair[::-1])
        if there in present and missing not in present
    }
    (platform_get,) = (each for each in api.functions if each.name == "urPlatformGet")
    takes_a_list = len(platform_get.parameters) == 5
    return cpp.header(f"""#include <ur_api.h>

{cpp.lines(f"inline constexpr auto {missing} = {there};" for missing, there in aliases.items())}
namespace understudy {{

/// Older releases take a list of adapters.
inline ur_result_t get_platforms(ur_adapter_handle_t adapter, uint32_t capacity,
                                 ur_platform_handle_t* platforms, uint32_t* count) {{
  return urPlatformGet({"&adapter, 1" if takes_a_list else "adapter"}, capacity, platforms, count);
}}

}}  // namespace understudy
""")

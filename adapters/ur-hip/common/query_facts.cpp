#include "adapters/ur-hip/common/query_facts.hpp"

#include <string_view>
#include <vector>

namespace understudy::adapters::ur_hip {

void deny(const ur_facts::Query& query, const Reply& reply) {
  if (query.optional) unsupported_query();
  if (query.kind == ur_facts::Kind::boolean) return reply.boolean(false);
  if (query.kind == ur_facts::Kind::flags) return reply.value<uint32_t>(0);
  if (std::string_view(query.name).ends_with("_EXP")) unsupported_query();
  // An answer is required, though it may be one that only Intel's devices have: none, or zero.
  reply.array(std::vector<std::byte>(query.is_array ? 0 : query.element_size));
}

}  // namespace understudy::adapters::ur_hip

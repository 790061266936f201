#include "conformance/support/overrides.hpp"

#include <utility>

namespace understudy::conformance {
namespace {

template <class Function>
std::unique_ptr<detail::HookBody> hook_body(Function function) {
  struct Body : detail::HookBody {
    explicit Body(Function given) : function(std::move(given)) {}
    int run(const detail::Invocation& invocation) override { return function(invocation); }
    Function function;
  };
  return std::make_unique<Body>(std::move(function));
}

}  // namespace

Hook fail_call(std::string_view call, hipError_t error, std::uint64_t nth) {
  return detail::add_hook(call, detail::HookKind::before,
                          hook_body([error](const auto&) { return static_cast<int>(error); }),
                          {.first_call = nth, .last_call = nth});
}

Hook after_call(std::string_view call, std::function<void(const Arguments&)> amend) {
  return detail::add_hook(call, detail::HookKind::after,
                          hook_body([amend = std::move(amend)](const detail::Invocation& done) {
                            if (done.status == hipSuccess) amend(Arguments(done.arguments));
                            return done.status;
                          }));
}

}  // namespace understudy::conformance

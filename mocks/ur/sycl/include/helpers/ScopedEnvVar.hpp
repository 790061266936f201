#pragma once

// The names are those that the DPC++ runtime's unit tests use. Each test has a process of its own
// here, so a variable that is set before the first SYCL call needs no reset of the runtime.

#include <cstdlib>
#include <functional>
#include <optional>
#include <string>

namespace sycl {
inline namespace _V1 {  // NOLINT(bugprone-reserved-identifier)
namespace unittest {

inline void unset_env(const char* name) { unsetenv(name); }
inline void set_env(const char* name, const char* value) {
  if (value == nullptr) return unset_env(name);
  setenv(name, value, 1);
}

class ScopedEnvVar {
 public:
  ScopedEnvVar(const char* name, const char* value, std::function<void()> after_a_change)
      : name_(name), after_a_change_(std::move(after_a_change)) {
    if (const char* earlier = std::getenv(name)) earlier_ = earlier;
    change_to(value);
  }
  ScopedEnvVar(const ScopedEnvVar&) = delete;
  ScopedEnvVar& operator=(const ScopedEnvVar&) = delete;
  ~ScopedEnvVar() { change_to(earlier_ ? earlier_->c_str() : nullptr); }

 private:
  void change_to(const char* value) {
    set_env(name_.c_str(), value);
    after_a_change_();
  }

  std::string name_;
  std::function<void()> after_a_change_;
  std::optional<std::string> earlier_;
};

}  // namespace unittest
}  // namespace _V1
}  // namespace sycl

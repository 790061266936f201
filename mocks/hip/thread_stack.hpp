#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mocks/hip/call.hpp"

namespace understudy::mocks::hip {

/// A stack for each thread. It is not thread_local, which would be gone before exit handlers run.
template <class T>
class ThreadStack {
 public:
  static void push(T value) { all()[thread_number()].push_back(std::move(value)); }

  static T* top() {
    const auto mine = all().find(thread_number());
    return mine != all().end() ? &mine->second.back() : nullptr;
  }

  static std::optional<T> pop() {
    const auto mine = all().find(thread_number());
    if (mine == all().end()) return std::nullopt;
    std::optional<T> value = std::move(mine->second.back());
    mine->second.pop_back();
    if (mine->second.empty()) all().erase(mine);
    return value;
  }

 private:
  static auto& all() { return simulation().state<std::map<std::uint64_t, std::vector<T>>>(); }

  static std::uint64_t thread_number() {
    static std::atomic<std::uint64_t> threads = 0;
    thread_local const std::uint64_t number = ++threads;
    return number;
  }
};

}  // namespace understudy::mocks::hip

#pragma once

#include <cstdlib>
#include <memory>
#include <new>

namespace understudy::mocks::gpu {

/// A table that may be huge and is mostly never touched. Unlike a vector's, its zeros cost nothing.
template <class T>
class ZeroedArray {
 public:
  explicit ZeroedArray(std::size_t count)
      : elements_(static_cast<T*>(std::calloc(count + 1, sizeof(T))),
                  std::free) {  // NOLINT(bugprone-sizeof-expression)
    if (!elements_) throw std::bad_alloc();
  }

  T& operator[](std::size_t index) const { return elements_[index]; }

 private:
  std::unique_ptr<T[], void (*)(void*)> elements_;
};

}  // namespace understudy::mocks::gpu

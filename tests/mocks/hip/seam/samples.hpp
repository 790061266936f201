#pragma once

// One object of each kind, fit for the function that is to be called.

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "tests/mocks/machine/machine.hpp"

using Word = std::uint64_t;

template <class T>
Word word_of(T* pointer) {
  return reinterpret_cast<Word>(pointer);
}

/// Whether it has one of these parts, which are in lower case.
bool mentions(std::string_view name, std::initializer_list<std::string_view> parts);

/// Its kernel and its variable are both called "body".
const std::vector<std::byte>& sample_image();

inline constexpr std::size_t sample_bytes = 8192;

/// Each is made when it is first asked for, since the test makes very many sets of them.
class Samples {
 public:
  /// Unless `on_device`, their memory is pinned.
  Samples(std::string_view function, bool on_device) : function_(function), on_device_(on_device) {}
  ~Samples();
  Samples(const Samples&) = delete;
  Samples& operator=(const Samples&) = delete;

  /// By the noun of a handle in a signature, or by one of those in `make_memory`.
  template <class T = void*>
  T of(std::string_view noun) {
    if (!made_.contains(noun)) made_[noun] = make(noun);
    return static_cast<T>(made_[noun]);
  }
  void destroy_all();

 private:
  void* make(std::string_view noun);
  void* make_memory(std::string_view noun);
  void* make_for_images(std::string_view noun);
  void* make_for_compiler(std::string_view noun);
  void* make_node();
  void* as_kernel_and_variable(void* address);
  template <class T>
  T create(hipError_t (*destroy)(T), const std::function<hipError_t(T*)>& make);
  [[nodiscard]] bool is_for(std::initializer_list<std::string_view> parts) const {
    return mentions(function_, parts);
  }

  std::string_view function_;
  bool on_device_;
  std::map<std::string_view, void*> made_;
  std::vector<std::function<hipError_t()>> destructions_;
  void** program_ = nullptr;
};

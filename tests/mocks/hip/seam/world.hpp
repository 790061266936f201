#pragma once

// Good and bad values for any argument of a HIP call, by its type and name.

#include "harness/formats/rocm_version.hpp"
#include "harness/runtime/registry/signature.hpp"
#include "tests/mocks/hip/seam/samples.hpp"

/// What the calls are made under.
struct Circumstances {
  const char* name;
  understudy::RocmVersion rocm;
  bool on_device;  // the memory that they are given; else it is pinned
};

/// A machine that has just started, ready for one call of the function.
class World {
 public:
  using Type = understudy::registry::Type;

  explicit World(const Circumstances& circumstances, std::string_view function = "");
  ~World();

  /// What a correct program might pass. A field is named as in "copy.extent.width".
  Word good(const Type& type, std::string_view name);
  /// Null comes first, and a handle that was destroyed second. A wild address is left out: no
  /// runtime could write a result there.
  std::vector<Word> bad(const Type& type, std::string_view name);
  void run_pending_work();

 private:
  [[nodiscard]] std::string_view noun_of(const Type& type, std::string_view name) const;
  [[nodiscard]] Word good_number(const Type& type, std::string_view name) const;
  const char* good_text(std::string_view name);
  void* good_pointee(const Type& type, std::string_view name);
  Word dead(std::string_view noun);
  char* zeros();
  [[nodiscard]] bool is_for(std::initializer_list<std::string_view> parts) const {
    return mentions(function_, parts);
  }

  std::string_view function_;
  Circumstances circumstances_;
  Samples live_;
  std::vector<std::vector<char>> scratch_;
};

#pragma once

// Good and bad values for any argument of a HIP call, by its type and name.

#include <cstdint>
#include <string_view>
#include <vector>

#include "harness/formats/rocm_version.hpp"
#include "harness/runtime/registry/signature.hpp"
#include "tests/mocks/machine/machine.hpp"

using Word = std::uint64_t;

/// What the calls are made under.
struct Circumstances {
  const char* name;
  understudy::RocmVersion rocm;
  bool on_device;  // the memory that they are given; else it is pinned
};

/// A live and a dead object of each kind, on a machine that has just started. A launch has been
/// configured, and the live memory's address is also a program's kernel and its variable.
class World {
 public:
  using Type = understudy::registry::Type;

  /// The function that is to be called decides the kind of its graph's node.
  explicit World(const Circumstances& circumstances, std::string_view function = "");
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  /// What a correct program might pass.
  Word good(const Type& type, std::string_view name);
  /// Null comes first. A wild address is left out: no runtime could write a result there.
  std::vector<Word> bad(const Type& type);

 private:
  struct Objects {
    hipStream_t stream;
    hipEvent_t event;
    hipModule_t module;
    hipFunction_t function;
    hipMemPool_t pool;
    hipCtx_t context;
    hipGraph_t graph;
    hipGraphNode_t node;
    hipGraphExec_t executable;
    void* memory;
    hipArray_t array;
    hipTextureObject_t texture;
    hipUserObject_t user_object;
    hipMemGenericAllocationHandle_t physical;

    [[nodiscard]] Word handle_for(const Type& type) const;
  };

  static Objects make(bool on_device, std::string_view function);
  static void add_node(Objects& objects, std::string_view function);
  void register_program();
  char* zeros();

  Objects live_{};
  Objects dead_{};
  void** program_ = nullptr;
  std::vector<std::vector<char>> scratch_;
};

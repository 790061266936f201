#pragma once

// Device images for tests that no SYCL compiler builds. They reach a released runtime as a
// compiled program's do, through __sycl_register_lib. The names are those that the DPC++ runtime's
// unit tests use, and the records have the layout of that interface's version 1.

#include <array>
#include <cstdint>
#include <cstring>
#include <list>
#include <memory>
#include <string>
#include <sycl/aspects.hpp>
#include <sycl/detail/common.hpp>
#include <sycl/kernel_bundle.hpp>
#include <tuple>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __SYCL_DEVICE_BINARY_TARGET_UNKNOWN "<unknown>"
#define __SYCL_DEVICE_BINARY_TARGET_SPIRV64 "spir64"
#define __SYCL_DEVICE_BINARY_TARGET_SPIRV64_X86_64 "spir64_x86_64"
#define __SYCL_DEVICE_BINARY_TARGET_SPIRV64_GEN "spir64_gen"
#define __SYCL_DEVICE_BINARY_TARGET_SPIRV64_FPGA "spir64_fpga"
#define __SYCL_DEVICE_BINARY_TARGET_NVPTX64 "nvptx64"
#define __SYCL_DEVICE_BINARY_TARGET_AMDGCN "amdgcn"
#define __SYCL_PROPERTY_SET_DEVICELIB_REQ_MASK "SYCL/devicelib req mask"
#define __SYCL_PROPERTY_SET_KERNEL_PARAM_OPT_INFO "SYCL/kernel param opt"
#define __SYCL_PROPERTY_SET_PROGRAM_METADATA "SYCL/program metadata"
#define __SYCL_PROPERTY_SET_SPEC_CONST_DEFAULT_VALUES_MAP \
  "SYCL/specialization constants default values"
#define __SYCL_PROPERTY_SET_SPEC_CONST_MAP "SYCL/specialization constants"
#define __SYCL_PROPERTY_SET_SYCL_DEVICE_GLOBALS "SYCL/device globals"
#define __SYCL_PROPERTY_SET_SYCL_DEVICE_REQUIREMENTS "SYCL/device requirements"
#define __SYCL_PROPERTY_SET_SYCL_EXPORTED_SYMBOLS "SYCL/exported symbols"
#define __SYCL_PROPERTY_SET_SYCL_HOST_PIPES "SYCL/host pipes"
#define __SYCL_PROPERTY_SET_SYCL_IMPORTED_SYMBOLS "SYCL/imported symbols"
#define __SYCL_PROPERTY_SET_SYCL_MISC_PROP "SYCL/misc properties"
#define __SYCL_PROPERTY_SET_SYCL_VIRTUAL_FUNCTIONS "SYCL/virtual functions"

extern "C" void __sycl_register_lib(void* images);
extern "C" void __sycl_unregister_lib(void* images);
// NOLINTEND(bugprone-reserved-identifier)

enum sycl_property_type : std::uint8_t {
  SYCL_PROPERTY_TYPE_UNKNOWN,
  SYCL_PROPERTY_TYPE_UINT32,
  SYCL_PROPERTY_TYPE_BYTE_ARRAY,
  SYCL_PROPERTY_TYPE_STRING
};
enum sycl_device_binary_type : std::uint8_t {
  SYCL_DEVICE_BINARY_TYPE_NONE,
  SYCL_DEVICE_BINARY_TYPE_NATIVE,
  SYCL_DEVICE_BINARY_TYPE_SPIRV,
  SYCL_DEVICE_BINARY_TYPE_LLVMIR_BITCODE
};
inline constexpr std::uint16_t SYCL_DEVICE_BINARY_VERSION = 1;
inline constexpr std::uint8_t SYCL_DEVICE_BINARY_OFFLOAD_KIND_SYCL = 4;

namespace understudy::detail::sycl_images {

template <class T>
struct Range {
  const T* begin = nullptr;
  const T* end = nullptr;
};

template <class T>
Range<T> range_of(const std::vector<T>& all) {
  return {all.data(), all.data() + all.size()};
}

struct Entry {
  const void* address;
  const char* name;
  std::size_t size_bytes;
  std::int64_t flags;
};

struct Property {
  const char* name;
  const void* bytes;  // null for a number
  std::uint32_t type;
  std::uint64_t size_or_number;
};

struct PropertySet {
  const char* name;
  Range<Property> properties;
};

struct Image {
  std::uint16_t version;
  std::uint8_t kind;
  std::uint8_t format;
  const char* target;
  const char* compile_options;
  const char* link_options;
  Range<char> manifest;
  Range<unsigned char> code;
  Range<Entry> entries;
  Range<PropertySet> property_sets;
};

struct Images {
  std::uint16_t version;
  std::uint16_t count;
  const Image* images;
  Range<Entry> unused;
};

template <class T>
void append(std::vector<char>& bytes, const T& value) {
  const char* first = reinterpret_cast<const char*>(&value);
  bytes.insert(bytes.end(), first, first + sizeof value);
}

/// A property's bytes follow a 64-bit count, of bits for a mask.
template <class T>
std::vector<char> counted(std::uint64_t count, const std::vector<T>& values) {
  std::vector<char> bytes;
  append(bytes, count);
  for (const T& value : values) append(bytes, value);
  return bytes;
}

}  // namespace understudy::detail::sycl_images

namespace sycl {
inline namespace _V1 {  // NOLINT(bugprone-reserved-identifier)
namespace unittest {

namespace image_records = understudy::detail::sycl_images;

template <class T>
using Array = std::vector<T>;

struct MockProperty {
  std::string name;
  std::vector<char> bytes;
  std::uint32_t type;
};

struct MockOffloadEntry {
  std::string name;
  std::vector<char> bytes;
  std::int32_t flags;
};

struct MockPropertySet {
  void insert(const std::string& name, std::vector<MockProperty> properties) {
    sets.emplace_back(name, std::move(properties));
  }
  void insert(const std::string& name, const MockProperty& property) {
    insert(name, std::vector{property});
  }

  std::vector<std::pair<std::string, std::vector<MockProperty>>> sets;
};

/// Copies share one content, which stays at its address.
class MockDeviceImage {
 public:
  MockDeviceImage(std::uint16_t /*version*/, std::uint8_t /*kind*/, std::uint8_t format,
                  std::string target, std::string compile_options, std::string link_options,
                  std::vector<unsigned char> code, std::vector<MockOffloadEntry> entries,
                  MockPropertySet properties)
      : content_(new Content{format, std::move(target), std::move(compile_options),
                             std::move(link_options), std::move(code), std::move(entries),
                             std::move(properties)}) {
    Content& all = *content_;
    for (const auto& [name, bytes, flags] : all.entries) {
      all.native_entries.push_back({bytes.data(), name.c_str(), bytes.size(), flags});
    }
    for (const auto& [name, set] : all.properties.sets) {
      std::vector<image_records::Property>& natives = all.native_properties.emplace_back();
      for (const MockProperty& property : set) natives.push_back(native(property));
      all.native_sets.push_back({name.c_str(), image_records::range_of(natives)});
    }
  }
  MockDeviceImage(std::uint8_t format, std::string target, std::string compile_options,
                  std::string link_options, std::vector<unsigned char> code,
                  std::vector<MockOffloadEntry> entries, MockPropertySet properties)
      : MockDeviceImage(0, 0, format, std::move(target), std::move(compile_options),
                        std::move(link_options), std::move(code), std::move(entries),
                        std::move(properties)) {}
  MockDeviceImage(std::vector<MockOffloadEntry> entries, MockPropertySet properties = {})
      : MockDeviceImage(SYCL_DEVICE_BINARY_TYPE_SPIRV, __SYCL_DEVICE_BINARY_TARGET_SPIRV64, "", "",
                        {1, 2, 3, 4, 5}, std::move(entries), std::move(properties)) {}

  [[nodiscard]] const unsigned char* getBinaryPtr() const { return content_->code.data(); }
  [[nodiscard]] image_records::Image convertToNativeType() const {
    const Content& all = *content_;
    return {SYCL_DEVICE_BINARY_VERSION,
            SYCL_DEVICE_BINARY_OFFLOAD_KIND_SYCL,
            all.format,
            all.target.c_str(),
            all.compile_options.c_str(),
            all.link_options.c_str(),
            {},
            image_records::range_of(all.code),
            image_records::range_of(all.native_entries),
            image_records::range_of(all.native_sets)};
  }

 private:
  struct Content {
    std::uint8_t format;
    std::string target;
    std::string compile_options;
    std::string link_options;
    std::vector<unsigned char> code;
    std::vector<MockOffloadEntry> entries;
    MockPropertySet properties;
    std::vector<image_records::Entry> native_entries = {};
    std::list<std::vector<image_records::Property>> native_properties = {};
    std::vector<image_records::PropertySet> native_sets = {};
  };

  static image_records::Property native(const MockProperty& property) {
    const auto& [name, bytes, type] = property;
    if (type != SYCL_PROPERTY_TYPE_UINT32) return {name.c_str(), bytes.data(), type, bytes.size()};
    std::uint32_t number = 0;
    std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
    return {name.c_str(), nullptr, type, number};
  }

  std::shared_ptr<Content> content_;
};

/// The runtime knows these images while it lives.
template <std::size_t count>
class MockDeviceImageArray {
 public:
  static constexpr std::size_t NumberOfImages = count;

  MockDeviceImageArray(const MockDeviceImage* first) : owners_(first, first + count) {
    for (std::size_t index = 0; index < count; ++index) {
      natives_[index] = first[index].convertToNativeType();
    }
    __sycl_register_lib(&all_);
  }
  MockDeviceImageArray(const MockDeviceImageArray&) = delete;
  MockDeviceImageArray& operator=(const MockDeviceImageArray&) = delete;
  ~MockDeviceImageArray() { __sycl_unregister_lib(&all_); }

 private:
  std::vector<MockDeviceImage> owners_;
  std::array<image_records::Image, count> natives_{};
  image_records::Images all_{1, count, natives_.data(), {}};
};

inline std::vector<MockOffloadEntry> makeEmptyKernels(std::initializer_list<std::string> names) {
  std::vector<MockOffloadEntry> entries;
  for (const std::string& name : names) entries.push_back({name, {}, 0});
  return entries;
}

/// Its code is the kernels' names, by which a test's callback can tell images apart.
inline MockDeviceImage generateDefaultImage(std::initializer_list<std::string> kernels) {
  std::string names;
  for (const std::string& name : kernels) names += (names.empty() ? "" : ", ") + name;
  return {SYCL_DEVICE_BINARY_TYPE_SPIRV,
          __SYCL_DEVICE_BINARY_TARGET_SPIRV64,
          "",
          "",
          {names.c_str(), names.c_str() + names.size() + 1},
          makeEmptyKernels(kernels),
          {}};
}

/// Adds its default values to `defaults`, which addSpecConstants then takes.
template <class... Values>
MockProperty makeSpecConstant(std::vector<char>& defaults, const std::string& name,
                              std::initializer_list<std::uint32_t> ids,
                              std::initializer_list<std::uint32_t> offsets,
                              std::tuple<Values...> values) {
  if (defaults.empty()) image_records::append(defaults, std::uint64_t{0});
  const std::size_t start = defaults.size();
  std::vector<std::array<std::uint32_t, 3>> parts;
  const auto add = [&](const auto& value) {
    const std::uint32_t offset = offsets.begin()[parts.size()];
    parts.push_back({ids.begin()[parts.size()], offset, sizeof value});
    defaults.resize(start + offset);
    image_records::append(defaults, value);
  };
  std::apply([&](const auto&... each) { (add(each), ...); }, values);
  const std::uint64_t size_bytes = defaults.size();
  std::memcpy(defaults.data(), &size_bytes, sizeof size_bytes);
  return {name, image_records::counted(sizeof parts[0] * parts.size(), parts),
          SYCL_PROPERTY_TYPE_BYTE_ARRAY};
}

inline void addSpecConstants(std::vector<MockProperty> constants, std::vector<char> defaults,
                             MockPropertySet& properties) {
  properties.insert(__SYCL_PROPERTY_SET_SPEC_CONST_MAP, std::move(constants));
  properties.insert(__SYCL_PROPERTY_SET_SPEC_CONST_DEFAULT_VALUES_MAP,
                    MockProperty{"all", std::move(defaults), SYCL_PROPERTY_TYPE_BYTE_ARRAY});
}

inline void addESIMDFlag(MockPropertySet& properties) {
  properties.insert(__SYCL_PROPERTY_SET_SYCL_MISC_PROP,
                    MockProperty{"isEsimdImage", {1}, SYCL_PROPERTY_TYPE_UINT32});
}

inline MockProperty makeKernelParamOptInfo(const std::string& kernel, std::size_t argument_count,
                                           const std::vector<unsigned char>& eliminated) {
  return {kernel, image_records::counted(argument_count, eliminated),
          SYCL_PROPERTY_TYPE_BYTE_ARRAY};
}

inline MockProperty makeDeviceGlobalInfo(const std::string& name, std::uint32_t size_bytes,
                                         std::uint32_t is_of_one_image) {
  return {name, image_records::counted(8, std::vector{size_bytes, is_of_one_image}),
          SYCL_PROPERTY_TYPE_BYTE_ARRAY};
}

inline MockProperty makeAspectsProp(const std::vector<aspect>& aspects) {
  return {"aspects", image_records::counted(8 + sizeof(aspect) * aspects.size(), aspects),
          SYCL_PROPERTY_TYPE_BYTE_ARRAY};
}

inline MockProperty makeReqdWGSizeProp(const std::vector<int>& sizes) {
  return {"reqd_work_group_size", image_records::counted(8 + sizeof(int) * sizes.size(), sizes),
          SYCL_PROPERTY_TYPE_BYTE_ARRAY};
}

inline void addDeviceRequirementsProps(MockPropertySet& properties,
                                       const std::vector<aspect>& aspects,
                                       const std::vector<int>& group_size = {}) {
  std::vector all{makeAspectsProp(aspects)};
  if (!group_size.empty()) all.push_back(makeReqdWGSizeProp(group_size));
  properties.insert(__SYCL_PROPERTY_SET_SYCL_DEVICE_REQUIREMENTS, std::move(all));
}

}  // namespace unittest
}  // namespace _V1
}  // namespace sycl

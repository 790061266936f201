#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace understudy::mocks::machine {

/// Memory that another process can map. It has no name in any file system, so it goes when its last
/// user does, however that ends, and only who was handed its locator can find it.
class SharedFile {
 public:
  /// Plain bytes, to be sent to another process. It goes stale when the file is destroyed.
  struct Locator {
    std::int32_t process = 0;
    std::int32_t descriptor = 0;
    std::uint64_t inode = 0;
    std::uint64_t size_bytes = 0;
  };

  /// Full of zeros. Null on failure.
  static std::unique_ptr<SharedFile> create(std::uint64_t size_bytes);
  /// Null for a locator that is stale or made up.
  static std::unique_ptr<SharedFile> open(const Locator& locator);
  /// Null unless the descriptor, which stays the caller's, is of such a file.
  static std::unique_ptr<SharedFile> open(int descriptor);

  SharedFile(int descriptor, std::uint64_t inode, std::uint64_t size_bytes)
      : descriptor_(descriptor), inode_(inode), size_bytes_(size_bytes) {}
  ~SharedFile() { withdraw(); }
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;

  [[nodiscard]] Locator locator() const;
  [[nodiscard]] std::uint64_t inode() const { return inode_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }
  /// For the program, which closes it. -1 on failure.
  [[nodiscard]] int new_descriptor() const;
  /// Makes its locators stale. Its mappings stay.
  void withdraw();

  enum class Writes : std::uint8_t { shared, kept_private };
  /// Maps it in place of what is at `where`, or anywhere if that is null. Null on failure.
  /// The mapping outlives this object.
  std::byte* map(std::byte* where, Writes writes = Writes::shared,
                 std::uint64_t most_bytes = UINT64_MAX) const;

 private:
  int descriptor_;
  std::uint64_t inode_;
  std::uint64_t size_bytes_;
};

}  // namespace understudy::mocks::machine

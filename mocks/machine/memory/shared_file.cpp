#include "mocks/machine/memory/shared_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace understudy::mocks::machine {
namespace {

bool is_file(const struct stat& status, std::uint64_t inode, std::uint64_t size_bytes) {
  return S_ISREG(status.st_mode) && status.st_nlink == 0 && status.st_ino == inode &&
         static_cast<std::uint64_t>(status.st_size) == size_bytes;
}

bool is_open_file(int descriptor, std::uint64_t inode, std::uint64_t size_bytes) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && is_file(status, inode, size_bytes);
}

}  // namespace

std::unique_ptr<SharedFile> SharedFile::create(std::uint64_t size_bytes) {
  const int descriptor = memfd_create("understudy", MFD_CLOEXEC);
  if (descriptor < 0) return nullptr;
  struct stat status{};
  if (ftruncate(descriptor, static_cast<off_t>(size_bytes)) != 0 ||
      fstat(descriptor, &status) != 0) {
    close(descriptor);
    return nullptr;
  }
  return std::make_unique<SharedFile>(descriptor, status.st_ino, size_bytes);
}

std::unique_ptr<SharedFile> SharedFile::open(const Locator& locator) {
  // By now the descriptor may stand for a pipe or a terminal, which even opening would disturb.
  const std::string path = fmt::format("/proc/{}/fd/{}", locator.process, locator.descriptor);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !is_file(status, locator.inode, locator.size_bytes)) {
    return nullptr;
  }
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  if (!is_open_file(descriptor, locator.inode, locator.size_bytes)) {
    close(descriptor);
    return nullptr;
  }
  return std::make_unique<SharedFile>(descriptor, locator.inode, locator.size_bytes);
}

std::unique_ptr<SharedFile> SharedFile::open(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || status.st_size <= 0) return nullptr;
  return open(
      Locator{getpid(), descriptor, status.st_ino, static_cast<std::uint64_t>(status.st_size)});
}

int SharedFile::new_descriptor() const { return fcntl(descriptor_, F_DUPFD_CLOEXEC, 0); }

void SharedFile::withdraw() {
  // A program may have closed our descriptor, and be using its number.
  if (is_open_file(descriptor_, inode_, size_bytes_)) close(descriptor_);
  descriptor_ = -1;
}

SharedFile::Locator SharedFile::locator() const {
  return {getpid(), descriptor_, inode_, size_bytes_};
}

std::byte* SharedFile::map(std::byte* where, Writes writes, std::uint64_t most_bytes) const {
  const int flags = (writes == Writes::shared ? MAP_SHARED : MAP_PRIVATE) | MAP_NORESERVE |
                    (where != nullptr ? MAP_FIXED : 0);
  void* mapping =
      mmap(where, std::min(size_bytes_, most_bytes), PROT_READ | PROT_WRITE, flags, descriptor_, 0);
  return mapping == MAP_FAILED ? nullptr : static_cast<std::byte*>(mapping);
}

}  // namespace understudy::mocks::machine

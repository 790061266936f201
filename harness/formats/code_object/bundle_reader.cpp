// The layouts are those of clang's "Offload Bundler" page.

#include <zlib.h>
#include <zstd.h>

#include <memory>

#include "harness/formats/code_object/bounds.hpp"
#include "harness/formats/code_object/reader.hpp"
#include "harness/formats/code_object/target.hpp"

namespace understudy::code_object {
namespace {

constexpr std::uint64_t max_entries = 4096;
constexpr std::uint64_t max_inflated_bytes = 16ULL << 30;

// One byte at a time, so that nothing past a short text is touched.
bool begins_with(Bytes image, std::string_view magic) {
  for (std::size_t at = 0; at < magic.size(); ++at) {
    if (at == image.size() || image[at] != static_cast<std::byte>(magic[at])) return false;
  }
  return true;
}

struct Entry {
  std::string_view target;
  Bytes code;
};

// An id reads "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". Before version 4 it had one dash fewer.
std::string_view target_in(std::string_view id) {
  constexpr std::string_view system = "-amd-amdhsa-";
  const std::size_t at = id.find(system);
  if (at == std::string_view::npos) return {};
  id.remove_prefix(at + system.size());
  return id.starts_with('-') ? id.substr(1) : id;
}

std::vector<Entry> device_entries(Bytes bundle) {
  std::uint64_t at = bundle_magic.size();
  const auto next_number = [&] { return record_at<std::uint64_t>(bundle, (at += 8) - 8); };
  const std::uint64_t count = next_number();
  if (count > max_entries) throw Malformed("it claims too many entries");
  std::vector<Entry> entries;
  for (std::uint64_t index = 0; index < count; ++index) {
    const std::uint64_t offset = next_number();
    const Bytes code = slice(bundle, offset, next_number());
    const std::uint64_t id_bytes = next_number();
    const std::string_view target = target_in(as_text(slice(bundle, at, id_bytes)));
    at += id_bytes;
    if (!target.empty() && !code.empty()) entries.push_back({target, code});
  }
  return entries;
}

Selection select_from_bundle(Bytes bundle, std::string_view device_target) {
  const auto is_exact = [&](const Entry& entry) {
    return processor_of(entry.target) == processor_of(device_target);
  };
  Selection selection;
  std::optional<Entry> best;
  for (const Entry& entry : device_entries(bundle)) {
    selection.targets.emplace_back(entry.target);
    if (runs_on(entry.target, device_target) && (!best || !is_exact(*best))) best = entry;
  }
  if (!best) return selection;
  selection.code = read_elf(best->code);
  selection.file = as_text(whole_elf(best->code));
  return selection;
}

struct Compressed {
  std::uint64_t inflated_bytes;
  Bytes stream;
};

// After the magic, version and method come the sizes, then an 8-byte hash.
Compressed open_compressed(Bytes image) {
  const auto after = [&](std::uint64_t header_bytes, std::uint64_t total_bytes) {
    return slice(image, header_bytes, total_bytes - header_bytes);
  };
  switch (record_at<std::uint16_t>(image, 4)) {
    case 1:
      return {record_at<std::uint32_t>(image, 8), after(20, image.size())};
    case 2:
      return {record_at<std::uint32_t>(image, 12), after(24, record_at<std::uint32_t>(image, 8))};
    case 3:
      return {record_at<std::uint64_t>(image, 16), after(32, record_at<std::uint64_t>(image, 8))};
    default:
      throw Malformed("it is compressed in an unknown version of the format");
  }
}

bool inflate_zlib(Bytes stream, std::span<std::byte> into) {
  uLongf written = into.size();
  return uncompress(reinterpret_cast<Bytef*>(into.data()), &written,
                    reinterpret_cast<const Bytef*>(stream.data()), stream.size()) == Z_OK &&
         written == into.size();
}

bool inflate_zstd(Bytes stream, std::span<std::byte> into) {
  const std::size_t frame_bytes = ZSTD_findFrameCompressedSize(stream.data(), stream.size());
  return ZSTD_isError(frame_bytes) == 0 &&
         ZSTD_decompress(into.data(), into.size(), stream.data(), frame_bytes) == into.size();
}

Selection select_from_compressed(Bytes image, std::string_view device_target) {
  const auto [size, stream] = open_compressed(image);
  // Left uninitialised, so a false size costs no memory.
  const std::unique_ptr<std::byte[]> storage(
      size <= max_inflated_bytes ? new (std::nothrow) std::byte[size] : nullptr);
  if (!storage) throw Malformed("it claims to be too large");
  const std::span bundle(storage.get(), size);
  const auto method = record_at<std::uint16_t>(image, 6);
  const bool inflated =
      method == 0 ? inflate_zlib(stream, bundle) : method == 1 && inflate_zstd(stream, bundle);
  if (!inflated || format_of(bundle) != Format::bundle) {
    throw Malformed("it does not decompress to a bundle");
  }
  return select_from_bundle(bundle, device_target);
}

}  // namespace

Format format_of(Bytes image) {
  if (begins_with(image, "\177ELF")) return Format::elf;
  if (begins_with(image, bundle_magic)) return Format::bundle;
  return begins_with(image, "CCOB") ? Format::compressed_bundle : Format::unknown;
}

Selection select_code(Bytes image, std::string_view device_target) {
  const Format format = format_of(image);
  if (format == Format::bundle) return select_from_bundle(image, device_target);
  if (format == Format::compressed_bundle) return select_from_compressed(image, device_target);
  CodeObject code = read_elf(image);
  Selection selection{.targets = {code.target}};
  if (!runs_on(code.target, device_target)) return selection;
  selection.code = std::move(code);
  selection.file = as_text(whole_elf(image));
  return selection;
}

}  // namespace understudy::code_object

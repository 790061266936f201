#include "adapters/ur-hip/program/signatures.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "adapters/ur-hip/common/ranges.hpp"

// The formats are those of LLVM's "User Guide for AMDGPU Backend" and "Clang Offload Bundler".

namespace understudy::adapters::ur_hip {
namespace {

constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr Elf64_Word metadata_note_type = 32;

std::string_view slice(std::string_view bytes, std::size_t offset, std::size_t size_bytes) {
  require(fits(offset, size_bytes, bytes.size()), UR_RESULT_ERROR_INVALID_NATIVE_BINARY,
          "the binary is cut short");
  return bytes.substr(offset, size_bytes);
}

template <class Record>
Record read(std::string_view bytes, std::size_t offset) {
  Record record;
  std::memcpy(&record, slice(bytes, offset, sizeof record).data(), sizeof record);
  return record;
}

std::optional<Signatures> from_metadata(std::string_view message_pack) try {
  const nlohmann::json metadata = nlohmann::json::from_msgpack(message_pack);
  Signatures signatures;
  for (const nlohmann::json& kernel : metadata.at("amdhsa.kernels")) {
    Signature& signature = signatures[kernel.at(".name")];
    for (const nlohmann::json& argument : kernel.value(".args", nlohmann::json::array())) {
      if (argument.at(".value_kind").get<std::string>().starts_with("hidden_")) continue;
      signature.push_back(argument.at(".size"));
    }
  }
  return signatures;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;  // whether it can be loaded is for HIP to say
}

std::optional<Signatures> from_notes(std::string_view notes) {
  for (std::size_t offset = 0; offset < notes.size();) {
    const auto note = read<Elf64_Nhdr>(notes, offset);
    const std::size_t body = offset + sizeof note + round_up(note.n_namesz, 4);
    if (note.n_type == metadata_note_type) return from_metadata(slice(notes, body, note.n_descsz));
    offset = body + round_up(note.n_descsz, 4);
  }
  return std::nullopt;
}

std::optional<Signatures> from_elf(std::string_view elf) {
  const auto header = read<Elf64_Ehdr>(elf, 0);
  if (header.e_machine != EM_AMDGPU) return std::nullopt;
  const std::string_view table = slice(elf, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Shdr)) {
    const auto section = read<Elf64_Shdr>(table, offset);
    if (section.sh_type != SHT_NOTE) continue;
    if (auto found = from_notes(slice(elf, section.sh_offset, section.sh_size))) return found;
  }
  return std::nullopt;
}

std::string_view without_features(std::string_view target) {
  return target.substr(0, target.find(':'));
}

std::optional<Signatures> from_bundle(std::string_view bundle, std::string_view architecture) {
  struct Entry {
    std::uint64_t offset;
    std::uint64_t size_bytes;
    std::uint64_t id_bytes;
  };
  std::optional<Signatures> found;
  std::size_t next = bundle_magic.size() + sizeof(std::uint64_t);
  for (auto left = read<std::uint64_t>(bundle, bundle_magic.size()); left != 0; --left) {
    const auto entry = read<Entry>(bundle, next);
    const std::string_view id = slice(bundle, next + sizeof entry, entry.id_bytes);
    const std::string_view contents = slice(bundle, entry.offset, entry.size_bytes);
    if (!found && without_features(id).ends_with(architecture) && contents.starts_with(ELFMAG)) {
      found = from_elf(contents);
    }
    next += sizeof entry + id.size();
  }
  return found;
}

// A kernel is `.entry NAME(PARAMETER, ...)`, where the brackets may be left out if they are empty.
std::optional<Signatures> from_ptx(std::string_view text) {
  constexpr std::string_view keyword = ".entry ";
  Signatures signatures;
  for (std::size_t at = text.find(keyword); at != text.npos; at = text.find(keyword)) {
    text.remove_prefix(at + keyword.size());
    const std::string_view name = text.substr(0, text.find_first_of("({ \t\r\n"));
    const std::string_view parameters = text.substr(0, text.find_first_of("){"));
    const bool any = parameters.find(".param") != parameters.npos;
    signatures[std::string(name)].resize(any ? std::ranges::count(parameters, ',') + 1 : 0);
  }
  return signatures.empty() ? std::nullopt : std::optional(signatures);
}

}  // namespace

std::optional<Signatures> read_signatures(std::string_view binary, std::string_view architecture) {
  if (binary.starts_with(bundle_magic)) return from_bundle(binary, architecture);
  if (binary.starts_with(ELFMAG)) return from_elf(binary);
  return from_ptx(binary.substr(0, binary.find('\0')));
}

}  // namespace understudy::adapters::ur_hip

#include <elf.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <understudy/code_object.hpp>

#include "harness/formats/code_object/metadata.hpp"

namespace understudy::code_object {
namespace {

using Buffer = std::vector<std::byte>;

constexpr unsigned char amdgpu_hsa_abi = 64;
constexpr unsigned char code_object_version_5 = 3;
constexpr std::size_t kernel_descriptor_bytes = 64;

constexpr std::uint32_t end_of_program = 0xbf810000;
constexpr std::uint64_t text_address = 0x1000;
constexpr std::uint64_t data_address = 0x2000;
constexpr std::uint64_t zeros_address = 0x10000;

enum Section : std::uint16_t { note = 1, strings, symbols, text, data, zeros, section_count };

std::uint64_t rounded_up(std::uint64_t value, std::uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// These return the offset of what they appended.
std::uint64_t append(Buffer& buffer, Bytes bytes, std::size_t alignment = 1) {
  const std::size_t offset = rounded_up(buffer.size(), alignment);
  buffer.resize(offset + bytes.size());
  std::ranges::copy(bytes, buffer.begin() + static_cast<std::ptrdiff_t>(offset));
  return offset;
}

template <class Record>
std::uint64_t append_record(Buffer& buffer, const Record& record) {
  return append(buffer, std::as_bytes(std::span(&record, 1)));
}

std::uint32_t append_c_string(Buffer& buffer, std::string_view text) {
  const std::uint64_t offset = append(buffer, std::as_bytes(std::span(text)));
  buffer.emplace_back();
  return static_cast<std::uint32_t>(offset);
}

Buffer note_section(const CodeObject& object) {
  const std::vector<std::uint8_t> metadata = encode_metadata(object);
  Buffer section;
  append_record(section, Elf64_Nhdr{.n_namesz = metadata_note_owner.size() + 1,
                                    .n_descsz = static_cast<Elf64_Word>(metadata.size()),
                                    .n_type = metadata_note_type});
  append_c_string(section, metadata_note_owner);
  append(section, std::as_bytes(std::span(metadata)), 4);
  append(section, {}, 4);
  return section;
}

/// The sections that the symbols make up.
struct SymbolSections {
  Buffer names = Buffer(1);
  Buffer table = Buffer(sizeof(Elf64_Sym));
  Buffer values;
  std::uint64_t zeros_bytes = 0;

  void add(const Global& global) {
    Elf64_Sym symbol{.st_name = append_c_string(names, global.name),
                     .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                     .st_shndx = global.initial.empty() ? zeros : data,
                     .st_value = zeros_address + zeros_bytes,
                     .st_size = global.size_bytes};
    if (global.initial.empty()) {
      zeros_bytes += rounded_up(global.size_bytes, 16);
    } else {
      symbol.st_value = data_address + append(values, global.initial, 16);
      values.resize(symbol.st_value - data_address + global.size_bytes);
    }
    append_record(table, symbol);
  }
};

Elf64_Ehdr file_header(std::uint64_t section_table_offset) {
  return {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                      amdgpu_hsa_abi, code_object_version_5},
          .e_type = ET_DYN,
          .e_machine = EM_AMDGPU,
          .e_version = EV_CURRENT,
          .e_shoff = section_table_offset,
          .e_ehsize = sizeof(Elf64_Ehdr),
          .e_shentsize = sizeof(Elf64_Shdr),
          .e_shnum = section_count,
          .e_shstrndx = strings};
}

}  // namespace

std::vector<Argument> packed_arguments(const std::vector<std::uint32_t>& sizes_bytes) {
  std::vector<Argument> arguments;
  std::uint32_t end = 0;
  for (const std::uint32_t size : sizes_bytes) {
    const std::uint32_t alignment = 1U << std::min(std::countr_zero(size), 3);
    arguments.push_back({static_cast<std::uint32_t>(rounded_up(end, alignment)), size});
    end = arguments.back().offset_bytes + size;
  }
  return arguments;
}

std::vector<std::byte> write_elf(const CodeObject& object) {
  SymbolSections parts;
  for (const Kernel& kernel : object.kernels) {
    const std::uint64_t start[] = {kernel.shared_bytes, 0,
                                   text_address - data_address - parts.values.size()};
    const Bytes bytes = std::as_bytes(std::span(start));
    parts.add({kernel.name + ".kd", kernel_descriptor_bytes, {bytes.begin(), bytes.end()}});
  }
  for (const Global& global : object.globals) parts.add(global);

  Buffer file(sizeof(Elf64_Ehdr));
  std::vector<Elf64_Shdr> sections(section_count);
  const auto place = [&](Section index, std::string_view name, Elf64_Word type,
                         const Buffer& body) {
    const std::uint32_t name_offset = append_c_string(parts.names, name);
    sections[index] = {.sh_name = name_offset,
                       .sh_type = type,
                       .sh_offset = append(file, body, 16),
                       .sh_size = body.size(),
                       .sh_addralign = 4};
  };
  place(note, ".note", SHT_NOTE, note_section(object));
  place(symbols, ".dynsym", SHT_DYNSYM, parts.table);
  Buffer code;
  append_record(code, end_of_program);
  place(text, ".text", SHT_PROGBITS, code);
  place(data, ".data", SHT_PROGBITS, parts.values);
  place(zeros, ".bss", SHT_NOBITS, {});
  place(strings, ".dynstr", SHT_STRTAB, parts.names);  // last, since it holds the others' names
  sections[symbols].sh_link = strings;
  sections[symbols].sh_info = 1;
  sections[symbols].sh_entsize = sizeof(Elf64_Sym);
  for (const auto& [index, address] :
       {std::pair{text, text_address}, {data, data_address}, {zeros, zeros_address}}) {
    sections[index].sh_addr = address;
    sections[index].sh_flags = SHF_ALLOC | (index == text ? SHF_EXECINSTR : SHF_WRITE);
  }
  sections[zeros].sh_size = parts.zeros_bytes;

  const Elf64_Ehdr header = file_header(append(file, std::as_bytes(std::span(sections)), 8));
  std::memcpy(file.data(), &header, sizeof header);
  return file;
}

std::vector<std::byte> write_bundle(const std::vector<CodeObject>& objects) {
  Buffer bundle;
  append(bundle, std::as_bytes(std::span(bundle_magic)));
  append_record<std::uint64_t>(bundle, objects.size());
  std::vector<std::uint64_t> entry_offsets;
  for (const CodeObject& object : objects) {
    const std::string id = "hipv4-" + std::string(triple) + object.target;
    const std::uint64_t entry[] = {0, 0, id.size()};
    entry_offsets.push_back(append_record(bundle, entry));
    append(bundle, std::as_bytes(std::span(id)));
  }
  for (std::size_t index = 0; index < objects.size(); ++index) {
    const Buffer elf = write_elf(objects[index]);
    const std::uint64_t place[] = {append(bundle, elf, 4096), elf.size()};
    std::memcpy(bundle.data() + entry_offsets[index], place, sizeof place);
  }
  return bundle;
}

}  // namespace understudy::code_object

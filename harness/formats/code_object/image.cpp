// Code finds its constants and variables by their distance from it, so sections keep theirs.

#include <algorithm>

#include "harness/formats/code_object/bounds.hpp"
#include "harness/formats/code_object/reader.hpp"
#include "harness/support/elf_reader.hpp"

namespace understudy::code_object {
namespace {

constexpr std::uint64_t largest_image_bytes = std::uint64_t{1} << 40;
constexpr std::uint64_t most_padding_bytes = 16 << 20;
constexpr std::uint32_t absolute_relocation = 3;
constexpr std::uint32_t relative_relocation = 13;

void place_section(const ElfReader::Section& section, std::uint64_t file_bytes, Image& image) {
  const std::uint64_t end = section.sh_addr + section.sh_size;
  const bool has_bytes = section.sh_type == SHT_PROGBITS;
  const std::uint64_t limit =
      has_bytes ? std::min<std::uint64_t>(file_bytes + most_padding_bytes, UINT32_MAX)
                : largest_image_bytes;
  if (std::max(section.sh_addr, section.sh_size) > limit || end > limit)
    throw Malformed("a section lies too far out");
  image.size_bytes = std::max(image.size_bytes, end);
  if (!has_bytes) return;
  image.bytes.resize(std::max(image.bytes.size(), end));
  std::ranges::copy(slice(section.as<std::byte>(), 0, section.sh_size),
                    image.bytes.data() + section.sh_addr);
  if ((section.sh_flags & SHF_EXECINSTR) == 0) return;
  const auto start = static_cast<std::uint32_t>(section.sh_addr);
  image.code_start = image.code_end == 0 ? start : std::min(image.code_start, start);
  image.code_end = std::max(image.code_end, static_cast<std::uint32_t>(end));
}

void add_relocations(const ElfReader::Section& table, std::span<const Elf64_Sym> symbols,
                     Image& image) {
  for (const Elf64_Rela& entry : table.as<Elf64_Rela>()) {
    const std::uint64_t type = ELF64_R_TYPE(entry.r_info);
    const std::uint64_t symbol = ELF64_R_SYM(entry.r_info);
    if (type == 0) continue;
    if (type != relative_relocation && (type != absolute_relocation || symbol >= symbols.size()))
      throw Malformed("it has a relocation of an unknown kind");
    if (image.size_bytes < 8 || entry.r_offset > image.size_bytes - 8)
      throw Malformed("a relocation lies outside it");
    // One of a symbol that nothing defines stays null.
    if (type == relative_relocation || symbols[symbol].st_shndx != SHN_UNDEF)
      image.relocations.push_back(
          {entry.r_offset,
           entry.r_addend + (type == absolute_relocation ? symbols[symbol].st_value : 0)});
  }
}

}  // namespace

Image lay_out(std::span<char> file) {
  const ElfReader elf(file);
  const std::vector<ElfReader::Section> sections = elf.sections();
  Image image;
  for (const ElfReader::Section& section : sections) {
    if ((section.sh_flags & SHF_ALLOC) != 0) place_section(section, file.size(), image);
  }
  elf.for_each_variable([&](std::string_view name, std::uint64_t offset, std::uint64_t size_bytes) {
    if (offset > image.size_bytes || size_bytes > image.size_bytes - offset)
      throw Malformed("a variable lies outside it");
    image.symbols[std::string(name)] = {offset, size_bytes};
  });
  for (const ElfReader::Section& section : sections) {
    if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC) != 0 &&
        section.sh_link < sections.size())
      add_relocations(section, sections[section.sh_link].as<Elf64_Sym>(), image);
  }
  return image;
}

}  // namespace understudy::code_object

#include "harness/support/elf_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "harness/formats/code_object/bounds.hpp"
#include "harness/formats/code_object/metadata.hpp"
#include "harness/formats/code_object/reader.hpp"

namespace understudy::code_object {
namespace {

// From version 4 on, the metadata names the target. These are the processors of version 3.
constexpr std::array<std::pair<unsigned, std::string_view>, 11> version_3_processors{{
    {0x2a, "gfx803"},
    {0x2c, "gfx900"},
    {0x2d, "gfx902"},
    {0x2e, "gfx904"},
    {0x2f, "gfx906"},
    {0x30, "gfx908"},
    {0x3f, "gfx90a"},
    {0x33, "gfx1010"},
    {0x34, "gfx1011"},
    {0x35, "gfx1012"},
    {0x36, "gfx1030"},
}};

std::string target_in_flags(const Elf64_Ehdr& header) {
  for (const auto& [number, processor] : version_3_processors) {
    if (number == (header.e_flags & 0xff)) return std::string(processor);
  }
  throw Malformed("it names no target");
}

using Section = ElfReader::Section;

void read_notes(const Section& section, CodeObject& object) {
  const Bytes all = section.as<std::byte>();
  GElf_Nhdr note;
  std::size_t owner = 0;
  std::size_t body = 0;
  for (std::size_t next = 0;
       (next = gelf_getnote(section.data(), next, &note, &owner, &body)) != 0;) {
    if (note.n_type == metadata_note_type &&
        as_text(slice(all, owner, note.n_namesz)).starts_with(metadata_note_owner)) {
      decode_metadata(slice(all, body, note.n_descsz), object);
    }
  }
}

std::vector<std::byte> initial_value(std::span<const Section> sections, const Elf64_Sym& symbol) {
  if (symbol.st_shndx >= sections.size()) throw Malformed("a variable lies in no section");
  const Section& section = sections[symbol.st_shndx];
  if (section.sh_type == SHT_NOBITS) return {};
  const Bytes value =
      slice(section.as<std::byte>(), symbol.st_value - section.sh_addr, symbol.st_size);
  return {value.begin(), value.end()};
}

void read_globals(const ElfReader& elf, std::span<const Section> sections, const Section& table,
                  CodeObject& object) {
  for (const Elf64_Sym& symbol : table.as<Elf64_Sym>()) {
    const bool is_defined = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE;
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || !is_defined) continue;
    const std::string name(elf.string_at(table.sh_link, symbol.st_name));
    if (name.empty()) throw Malformed("a variable has no name");
    if (name.ends_with(".kd")) continue;  // a kernel's descriptor
    object.globals.push_back({name, symbol.st_size, initial_value(sections, symbol)});
  }
}

}  // namespace

Bytes whole_elf(Bytes image) {
  const auto header = record_at<Elf64_Ehdr>(image, 0);
  const Bytes table = slice(image, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  std::uint64_t end = std::max<std::uint64_t>(sizeof header, header.e_shoff + table.size());
  for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Shdr)) {
    const auto section = record_at<Elf64_Shdr>(table, offset);
    if (section.sh_type == SHT_NOBITS) continue;
    end =
        std::max(end, section.sh_offset + slice(image, section.sh_offset, section.sh_size).size());
  }
  return image.first(end);
}

CodeObject read_elf(Bytes image) {
  if (format_of(image) != Format::elf) throw Malformed("it is not an ELF file");
  const auto header = record_at<Elf64_Ehdr>(image, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_AMDGPU) {
    throw Malformed("it is not for an AMD GPU");
  }
  // libelf wants memory that is aligned and that it may write to.
  std::string copy(as_text(whole_elf(image)));
  const ElfReader elf(copy);
  if (elf.header() == nullptr) throw Malformed("its header is damaged");
  const std::vector<Section> sections = elf.sections();
  CodeObject object;
  for (const Section& section : sections) {
    if (section.sh_type == SHT_NOTE) read_notes(section, object);
    if (section.sh_type == SHT_DYNSYM) read_globals(elf, sections, section, object);
  }
  if (object.target.empty()) object.target = target_in_flags(header);
  return object;
}

}  // namespace understudy::code_object

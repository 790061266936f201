#include "harness/cli/check/call_instructions.hpp"

#include <fcntl.h>

#include <cstring>
#include <understudy/detail/descriptor.hpp>

#include "harness/support/elf_reader.hpp"

namespace understudy::cli {
namespace {

using NameByOffset = std::map<std::uint64_t, std::string>;

/// The slots that the dynamic loader fills with the addresses of imported functions.
NameByOffset import_slots(const ElfReader& elf) {
  NameByOffset slots;
  const std::vector<ElfReader::Section> sections = elf.sections();
  for (const ElfReader::Section& section : sections) {
    if (section.sh_type != SHT_RELA || section.sh_link >= sections.size()) continue;
    const ElfReader::Section& table = sections[section.sh_link];
    const std::span symbols = table.as<Elf64_Sym>();
    for (const Elf64_Rela& relocation : section.as<Elf64_Rela>()) {
      const std::size_t index = ELF64_R_SYM(relocation.r_info);
      if (index == 0 || index >= symbols.size() || symbols[index].st_shndx != SHN_UNDEF) continue;
      slots.emplace(relocation.r_offset, elf.string_at(table.sh_link, symbols[index].st_name));
    }
  }
  return slots;
}

/// Visits each `opcode` whose 32-bit displacement leads to one of `targets`. Other bytes are most
/// unlikely to do that, so nothing needs to be decoded.
void for_each_reference(const ElfReader::Section& section, std::string_view opcode,
                        const NameByOffset& targets, auto visit) {
  const std::span bytes = section.as<char>();
  const std::string_view code(bytes.data(), bytes.size());
  std::int32_t displacement = 0;
  const std::size_t length = opcode.size() + sizeof displacement;
  for (std::size_t at = code.find(opcode); at < code.size() && at + length <= code.size();
       at = code.find(opcode, at + 1)) {
    std::memcpy(&displacement, &code[at + opcode.size()], sizeof displacement);
    const std::uint64_t last_byte = section.sh_addr + at + length - 1;
    const auto target = targets.find(last_byte + 1 + displacement);
    if (target != targets.end()) visit(last_byte, target->second);
  }
}

}  // namespace

NameByOffset calls_of_imports(const std::string& library) {
  constexpr std::string_view call = "\xe8";
  constexpr std::string_view call_through_slot = "\xff\x15";
  constexpr std::string_view jump_through_slot = "\xff\x25";
  const detail::Descriptor input(open(library.c_str(), O_RDONLY | O_CLOEXEC));
  const ElfReader elf(input.number());
  if (elf.header() == nullptr) return {};
  const NameByOffset slots = import_slots(elf);

  NameByOffset stubs;
  std::vector<ElfReader::Section> code;
  for (const ElfReader::Section& section : elf.sections()) {
    const std::string_view name = elf.string_at(elf.header()->e_shstrndx, section.sh_name);
    if (name.starts_with(".text")) code.push_back(section);
    if (!name.starts_with(".plt")) continue;
    // Linkers put up to 10 bytes before a stub's jump, and begin a stub at a multiple of 8 or 16.
    for_each_reference(section, jump_through_slot, slots, [&](std::uint64_t last, auto& import) {
      const std::uint64_t jump = last - 5;
      stubs[jump / 8 * 8] = import;
      stubs.try_emplace(jump / 16 * 16, import);
    });
  }

  NameByOffset calls;
  const auto add = [&](std::uint64_t last, const std::string& import) { calls[last] = import; };
  for (const ElfReader::Section& section : code) {
    for_each_reference(section, call, stubs, add);
    for_each_reference(section, call_through_slot, slots, add);
  }
  return calls;
}

}  // namespace understudy::cli

// The suites' kernels, for AMD and for NVIDIA. They use no header, so any clang builds them.

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

struct Triple {
  u32 x, y, z;
};

#ifdef __AMDGCN__
#define READ(amd, nvidia, axis) __builtin_amdgcn_##amd##_##axis()
#else
#define READ(amd, nvidia, axis) static_cast<u32>(__nvvm_read_ptx_sreg_##nvidia##_##axis())
#endif
#define ALL(amd, nvidia) {READ(amd, nvidia, x), READ(amd, nvidia, y), READ(amd, nvidia, z)}

static DEVICE Triple item() { return ALL(workitem_id, tid); }
static DEVICE Triple group() { return ALL(workgroup_id, ctaid); }
static DEVICE Triple group_size() { return ALL(workgroup_size, ntid); }

static DEVICE Triple groups() {
  const Triple count = ALL(grid_size, nctaid);
#ifdef __AMDGCN__
  return {count.x / group_size().x, count.y / group_size().y, count.z / group_size().z};
#else
  return count;
#endif
}

static DEVICE u32 dynamic_local_bytes() {
#ifdef __AMDGCN__
  return ((const __attribute__((address_space(4))) u32*)__builtin_amdgcn_dispatch_ptr())[7];
#else
  u32 size;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
  return size;
#endif
}

static DEVICE bool is_first() {
  return (group().x | group().y | group().z) == 0 && (item().x | item().y | item().z) == 0;
}

// A range of any one-dimensional size covers the bytes.
#define FOR_EACH_BYTE(index, size)                                      \
  for (u32 index = group().x * group_size().x + item().x; index < size; \
       index += groups().x * group_size().x)

extern "C" {
DEVICE __attribute__((aligned(8))) u8 table[64];
DEVICE u32 anchor;  // where it lies tells the device that a kernel runs on
}

KERNEL add(u8* data, u32 size, u32 amount) { FOR_EACH_BYTE(index, size) data[index] += amount; }

KERNEL copy(u8* to, const u8* from, u32 size) {
  FOR_EACH_BYTE(index, size) to[index] = from[index];
}

struct LaunchReport {
  Triple groups, group_size;
  u32* anchor;
};

KERNEL report_launch(LaunchReport* to) {
  if (is_first()) *to = {groups(), group_size(), &anchor};
}

struct Record {
  u64 words[3];
};

static DEVICE u8* append(u8* to, u64 value, int size) {
  for (int index = 0; index < size; ++index) *to++ = value >> 8 * index;
  return to;
}

KERNEL report_values(u8* to, u8 tiny, u64 wide, u16 narrow, Record record, void* pointer) {
  to = append(append(append(to, tiny, 1), wide, 8), narrow, 2);
  for (const u64 word : record.words) to = append(to, word, 8);
  append(to, reinterpret_cast<u64>(pointer), 8);
}

struct Block {
  u64 words[384];
};

KERNEL report_block(u64* to, Block block) {
  for (int index = 0; index < 384; ++index) to[index] = block.words[index];
}

// Reverses 64 bytes, by way of private and local memory of its own.
KERNEL reverse(u8* data) {
  static __attribute__((shared)) volatile u8 of_group[64];
  volatile u8 of_item[64];
  for (u32 index = 0; index < 64; ++index) of_item[index] = data[index];
  for (u32 index = 0; index < 64; ++index) of_group[63 - index] = of_item[index];
  for (u32 index = 0; index < 64; ++index) data[index] = of_group[index];
}

KERNEL report_locals(Triple* to, u32 first, u32 /*between*/, u32 second) {
  *to = {first, second, dynamic_local_bytes()};
}

KERNEL report_offset(Triple* to) {
  if (is_first()) *to = {};
}

// SYCL's compiler gives a kernel such a twin, which takes the global offset as a last argument.
KERNEL report_offset_with_offset(Triple* to, Triple offset) {
  if (is_first()) *to = offset;
}

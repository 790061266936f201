#include "conformance/ur/support/ptx_kernels.hpp"

#include <string_view>

namespace understudy::conformance::ur {
namespace {

constexpr std::string_view ptx_heading = R"(.version 6.0
.target sm_50
.address_size 64
.visible .global .align 8 .b8 table[64];
)";

// `add` and `copy` stride over their bytes, so a range of any one-dimensional size covers them.
constexpr std::string_view ptx_entries = R"(
.visible .entry add(.param .u64 data, .param .u32 size, .param .u32 amount) {
  .reg .u32 index, stride, end, step, byte, width, group;
  .reg .u64 base, at;
  .reg .pred done;
  ld.param.u64 base, [data];
  ld.param.u32 end, [size];
  ld.param.u32 step, [amount];
  mov.u32 width, %ntid.x;
  mov.u32 group, %ctaid.x;
  mov.u32 index, %tid.x;
  mad.lo.u32 index, group, width, index;
  mov.u32 stride, %nctaid.x;
  mul.lo.u32 stride, stride, width;
next:
  setp.ge.u32 done, index, end;
  @done ret;
  mad.wide.u32 at, index, 1, base;
  ld.u8 byte, [at];
  add.u32 byte, byte, step;
  st.u8 [at], byte;
  add.u32 index, index, stride;
  bra next;
}

.visible .entry copy(.param .u64 to, .param .u64 from, .param .u32 size) {
  .reg .u32 index, stride, end, byte, width, group;
  .reg .u64 destination, source, at;
  .reg .pred done;
  ld.param.u64 destination, [to];
  ld.param.u64 source, [from];
  ld.param.u32 end, [size];
  mov.u32 width, %ntid.x;
  mov.u32 group, %ctaid.x;
  mov.u32 index, %tid.x;
  mad.lo.u32 index, group, width, index;
  mov.u32 stride, %nctaid.x;
  mul.lo.u32 stride, stride, width;
next:
  setp.ge.u32 done, index, end;
  @done ret;
  mad.wide.u32 at, index, 1, source;
  ld.u8 byte, [at];
  mad.wide.u32 at, index, 1, destination;
  st.u8 [at], byte;
  add.u32 index, index, stride;
  bra next;
}

.visible .entry report_launch(.param .u64 to) {
  .reg .u32 word<7>;
  .reg .u64 at;
  .reg .pred other_group;
  mov.u32 word0, %ctaid.x;
  mov.u32 word1, %ctaid.y;
  mov.u32 word2, %ctaid.z;
  or.b32 word0, word0, word1;
  or.b32 word0, word0, word2;
  setp.ne.u32 other_group, word0, 0;
  @other_group ret;
  ld.param.u64 at, [to];
  mov.u32 word0, %nctaid.x;
  mov.u32 word1, %nctaid.y;
  mov.u32 word2, %nctaid.z;
  mov.u32 word3, %ntid.x;
  mov.u32 word4, %ntid.y;
  mov.u32 word5, %ntid.z;
  ld.const.u32 word6, [ordinal];
  st.u32 [at], word0;
  st.u32 [at+4], word1;
  st.u32 [at+8], word2;
  st.u32 [at+12], word3;
  st.u32 [at+16], word4;
  st.u32 [at+20], word5;
  st.u32 [at+24], word6;
  ret;
}

.func store_bytes(.reg .u64 first, .reg .u64 value, .reg .u32 size) {
  .reg .u32 left;
  .reg .u64 at, rest;
  .reg .pred more;
  mov.u64 at, first;
  mov.u64 rest, value;
  mov.u32 left, size;
next:
  st.u8 [at], rest;
  shr.u64 rest, rest, 8;
  add.u64 at, at, 1;
  sub.u32 left, left, 1;
  setp.ne.u32 more, left, 0;
  @more bra next;
  ret;
}

.visible .entry report_values(.param .u64 to, .param .u8 tiny, .param .u64 long, .param .u16 short,
                              .param .align 8 .b8 record[24], .param .u64 pointer) {
  .reg .u64 at, value;
  ld.param.u64 at, [to];
  ld.param.u8 value, [tiny];
  call store_bytes, (at, value, 1);
  add.u64 at, at, 1;
  ld.param.u64 value, [long];
  call store_bytes, (at, value, 8);
  add.u64 at, at, 8;
  ld.param.u16 value, [short];
  call store_bytes, (at, value, 2);
  add.u64 at, at, 2;
  ld.param.u64 value, [record];
  call store_bytes, (at, value, 8);
  add.u64 at, at, 8;
  ld.param.u64 value, [record+8];
  call store_bytes, (at, value, 8);
  add.u64 at, at, 8;
  ld.param.u64 value, [record+16];
  call store_bytes, (at, value, 8);
  add.u64 at, at, 8;
  ld.param.u64 value, [pointer];
  call store_bytes, (at, value, 8);
  ret;
}

.func store_three(.reg .u64 at, .reg .u32 first, .reg .u32 second, .reg .u32 third) {
  st.u32 [at], first;
  st.u32 [at+4], second;
  st.u32 [at+8], third;
  ret;
}

.visible .entry report_locals(.param .u64 to, .param .u32 first, .param .u32 unused,
                              .param .u32 second) {
  .reg .u32 word<3>;
  .reg .u64 at;
  ld.param.u64 at, [to];
  ld.param.u32 word0, [first];
  ld.param.u32 word1, [second];
  mov.u32 word2, %dynamic_smem_size;
  call store_three, (at, word0, word1, word2);
  ret;
}

.visible .entry report_offset(.param .u64 to) {
  .reg .u64 at;
  ld.param.u64 at, [to];
  call store_three, (at, 0, 0, 0);
  ret;
}

.visible .entry report_offset_with_offset(.param .u64 to, .param .align 4 .b8 offset[12]) {
  .reg .u32 word<3>;
  .reg .u64 at;
  ld.param.u64 at, [to];
  ld.param.u32 word0, [offset];
  ld.param.u32 word1, [offset+4];
  ld.param.u32 word2, [offset+8];
  call store_three, (at, word0, word1, word2);
  ret;
}
)";

}  // namespace

// A kernel cannot ask for its device's number. CUDA refuses to launch it on any other than the one
// that loaded it, so it reports the device that it was written for.
std::string ptx_program(int ordinal) {
  return std::string(ptx_heading) + ".const .u32 ordinal = " + std::to_string(ordinal) + ";\n" +
         std::string(ptx_entries);
}

}  // namespace understudy::conformance::ur

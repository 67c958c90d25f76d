#include "ops/gemm/matrix/cooperative/instructions.h"

// clang-format off

static const clb_lane_layout
  //          lanes, shares   a                       b                       c
  rdna3       = {32, 1, "lane % 16, 0",         "lane % 16, 0",         "2 * i + lane / 16, lane % 16", NULL},
  rdna4       = {32, 2, "lane % 16, lane / 16", "lane % 16, lane / 16", "lane / 16 * 8 + i, lane % 16", NULL},
  cdna        = {64, 4, "lane % 16, lane / 16", "lane % 16, lane / 16", "lane / 16 * 4 + i, lane % 16", NULL},
  cdna_double = {64, 4, "lane % 16, lane / 16", "lane % 16, lane / 16", "4 * i + lane / 16, lane % 16", NULL},
  xmx8        = { 8, 1, NULL,                   "lane, 0",              "i, lane",
                 "intel_sub_group_block_read8((local const uint *)block)"},
  xmx16       = {16, 1, NULL,                   "lane, 0",              "i, lane",
                 "as_uint4(intel_sub_group_block_read_us8((local const ushort *)block))"},
  mma         = {32, 4, "lane / 4, lane % 4",   "lane / 4, lane % 4",   "lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2", NULL},
  plain       = {32, 1, "lane / 8, 0",          "lane % 8, 0",          "lane / 8, lane % 8", NULL};

#define WMMA(name)  "__builtin_amdgcn_wmma_" name
#define MFMA(name)  "__builtin_amdgcn_mfma_" name
#define XMX(name)   "intel_sub_group_" name

static const clb_instruction instructions[] = {
  // units    dtype          m   n   k
  {CLB_RDNA3, CLB_FLOAT16,  16, 16, 16, &rdna3, WMMA("f32_16x16x16_f16_w32(as_half16(a), as_half16(b), c)")},
  {CLB_RDNA3, CLB_BFLOAT16, 16, 16, 16, &rdna3, WMMA("f32_16x16x16_bf16_w32(as_short16(a), as_short16(b), c)")},
  {CLB_RDNA3, CLB_INT8,     16, 16, 16, &rdna3, WMMA("i32_16x16x16_iu8_w32(true, as_int4(a), true, as_int4(b), c, false)")},
  {CLB_RDNA3, CLB_UINT8,    16, 16, 16, &rdna3, WMMA("i32_16x16x16_iu8_w32(false, as_int4(a), false, as_int4(b), c, false)")},

  {CLB_RDNA4, CLB_FLOAT16,  16, 16, 16, &rdna4, WMMA("f32_16x16x16_f16_w32_gfx12(as_half8(a), as_half8(b), c)")},
  {CLB_RDNA4, CLB_BFLOAT16, 16, 16, 16, &rdna4, WMMA("f32_16x16x16_bf16_w32_gfx12(as_short8(a), as_short8(b), c)")},
  {CLB_RDNA4, CLB_INT8,     16, 16, 16, &rdna4, WMMA("i32_16x16x16_iu8_w32_gfx12(true, as_int2(a), true, as_int2(b), c, false)")},
  {CLB_RDNA4, CLB_UINT8,    16, 16, 16, &rdna4, WMMA("i32_16x16x16_iu8_w32_gfx12(false, as_int2(a), false, as_int2(b), c, false)")},

  {CLB_CDNA2, CLB_FLOAT16,  16, 16, 16, &cdna, MFMA("f32_16x16x16f16(as_half4(a), as_half4(b), c, 0, 0, 0)")},
  {CLB_CDNA2, CLB_BFLOAT16, 16, 16, 16, &cdna, MFMA("f32_16x16x16bf16_1k(as_short4(a), as_short4(b), c, 0, 0, 0)")},
  {CLB_CDNA2, CLB_INT8,     16, 16, 16, &cdna, MFMA("i32_16x16x16i8(as_int(a), as_int(b), c, 0, 0, 0)")},
  {CLB_CDNA2, CLB_FLOAT64,  16, 16,  4, &cdna_double, MFMA("f64_16x16x4f64(as_double(a), as_double(b), c, 0, 0, 0)")},

  {CLB_CDNA3, CLB_FLOAT16,  16, 16, 16, &cdna, MFMA("f32_16x16x16f16(as_half4(a), as_half4(b), c, 0, 0, 0)")},
  {CLB_CDNA3, CLB_BFLOAT16, 16, 16, 16, &cdna, MFMA("f32_16x16x16bf16_1k(as_short4(a), as_short4(b), c, 0, 0, 0)")},
  {CLB_CDNA3, CLB_INT8,     16, 16, 32, &cdna, MFMA("i32_16x16x32_i8(as_long(a), as_long(b), c, 0, 0, 0)")},
  {CLB_CDNA3, CLB_FLOAT64,  16, 16,  4, &cdna_double, MFMA("f64_16x16x4f64(as_double(a), as_double(b), c, 0, 0, 0)")},

  {CLB_XMX8,  CLB_FLOAT16,   8,  8, 16, &xmx8, XMX("f16_f16_matrix_mad_k16(as_int8(a), as_int8(b), c)")},
  {CLB_XMX8,  CLB_BFLOAT16,  8,  8, 16, &xmx8, XMX("bf16_bf16_matrix_mad_k16(as_int8(a), as_int8(b), c)")},
  {CLB_XMX8,  CLB_INT8,      8,  8, 32, &xmx8, XMX("i8_i8_matrix_mad_k32(as_int8(a), as_int8(b), c)")},

  {CLB_XMX16, CLB_FLOAT16,   8, 16, 16, &xmx16, XMX("f16_f16_matrix_mad_k16(as_short8(a), as_int8(b), c)")},
  {CLB_XMX16, CLB_BFLOAT16,  8, 16, 16, &xmx16, XMX("bf16_bf16_matrix_mad_k16(as_short8(a), as_int8(b), c)")},
  {CLB_XMX16, CLB_INT8,      8, 16, 32, &xmx16, XMX("i8_i8_matrix_mad_k32(as_short8(a), as_int8(b), c)")},
  {CLB_XMX16, CLB_UINT8,     8, 16, 32, &xmx16, XMX("u8_u8_matrix_mad_k32(as_ushort8(a), b, c)")},

  {CLB_TURING, CLB_FLOAT16, 16,  8,  8, &mma, "mma_m16n8k8_f16(a, b, c)"},
  {CLB_TURING, CLB_INT8,     8,  8, 16, &mma, "mma_m8n8k16_s8(a, b, c)"},
  {CLB_TURING, CLB_UINT8,    8,  8, 16, &mma, "mma_m8n8k16_u8(a, b, c)"},

  {CLB_AMPERE, CLB_FLOAT16,  16, 8, 16, &mma, "mma_m16n8k16_f16(a, b, c)"},
  {CLB_AMPERE, CLB_BFLOAT16, 16, 8, 16, &mma, "mma_m16n8k16_bf16(a, b, c)"},
  {CLB_AMPERE, CLB_INT8,     16, 8, 32, &mma, "mma_m16n8k32_s8(a, b, c)"},
  {CLB_AMPERE, CLB_UINT8,    16, 8, 32, &mma, "mma_m16n8k32_u8(a, b, c)"},
  {CLB_AMPERE, CLB_FLOAT64,   8, 8,  4, &mma, "mma_m8n8k4_f64(as_double(a), as_double(b), c)"},

  // For the cells of an emulated product that its guard refuses.
  {CLB_NO_UNITS, CLB_FLOAT64, 4, 8,  1, &plain, "fma(as_double(a), as_double(b), c)"},
};

// clang-format on

const clb_instruction *clb_find_instruction(clb_units units, clb_dtype dtype) {
  for (int i = 0; i < CLB_COUNT(instructions); i++) {
    const clb_instruction *row = &instructions[i];
    if (row->dtype == dtype && (row->units == units || row->units == CLB_NO_UNITS)) return row;
  }
  return NULL;
}

// Of a, that a lane holds.
static int lane_rows(const clb_instruction *instruction) {
  const clb_lane_layout *layout = instruction->layout;
  return layout->read_a
             ? 1
             : (int)clb_ceil_div((int64_t)instruction->m * layout->shares, layout->lanes);
}

int clb_share_bytes(const clb_instruction *instruction) {
  return instruction->k * (int)clb_dtype_size(instruction->dtype) / instruction->layout->shares;
}

int clb_lane_words_of_a(const clb_instruction *instruction) {
  const clb_lane_layout *layout = instruction->layout;
  const int words = clb_share_bytes(instruction) / 4;
  return layout->read_a ? words * instruction->m / layout->lanes : words * lane_rows(instruction);
}

void clb_define_instruction(clb_kernel *kernel, const clb_instruction *instruction) {
  const clb_lane_layout *layout = instruction->layout;
  clb_define(kernel, "INSTRUCTION_M", instruction->m);
  clb_define(kernel, "INSTRUCTION_N", instruction->n);
  clb_define(kernel, "LANES", layout->lanes);
  clb_define(kernel, "SHARES", layout->shares);
  clb_define(kernel, "LANE_ROWS", lane_rows(instruction));
  clb_define(kernel, "A_WORDS", clb_lane_words_of_a(instruction));
  clb_define(kernel, "B_WORDS", clb_share_bytes(instruction) / 4);
  clb_define(kernel, "SUMS", instruction->m * instruction->n / layout->lanes);
  clb_define(kernel, "FLUSHES_SUBNORMALS", clb_flushes_subnormals(instruction->units));
  if (layout->read_a) clb_define_text(kernel, "READ_A", layout->read_a);
  if (layout->a) clb_define_text(kernel, "A_PLACE", layout->a);
  clb_define_text(kernel, "B_PLACE", layout->b);
  clb_define_text(kernel, "C_PLACE", layout->c);
  clb_define_text(kernel, "MULTIPLY", instruction->call);
}

// Four bytes in a word, with x in the lowest.

namespace cooker_built_in
{
typedef uint int8_t4_packed, uint8_t4_packed;
}

namespace cooker_library
{
uint pack_u8(uint4 bytes) { return dot((bytes & 255) << uint4(0, 8, 16, 24), 1u); }
uint pack_s8(int4 bytes) { return pack_u8(bytes); }
uint pack_clamp_u8(int4 numbers) { return pack_u8(clamp(numbers, 0, 255)); }
uint pack_clamp_s8(int4 numbers) { return pack_u8(clamp(numbers, -128, 127)); }
uint4 unpack_u8u32(uint word) { return word.xxxx >> uint4(0, 8, 16, 24) & 255; }
int4 unpack_s8s32(int word) { return word.xxxx << int4(24, 16, 8, 0) >> 24; }
}

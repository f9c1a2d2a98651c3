// These exist only with `native_16bit`.

namespace cooker_library
{
uint16_t4 unpack_u8u16(uint word) { return word.xxxx >> uint4(0, 8, 16, 24) & 255; }
int16_t4 unpack_s8s16(int word) { return word.xxxx << int4(24, 16, 8, 0) >> 24; }
float dot2add(half2 a, half2 b, float sum) { return sum + dot((float2)a, (float2)b); }
}

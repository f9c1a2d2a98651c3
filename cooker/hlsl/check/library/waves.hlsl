// Operations on parts of a wave. Vulkan has those only in a vendor's extension.
// Each loop takes one part in each turn. All lanes take all turns, so nothing depends on how lanes come together again.

namespace cooker_library
{
uint FirstLane(uint4 lanes)
{
    uint4 first = firstbitlow(lanes) | uint4(0, 32, 64, 96);
    return min(min(first.x, first.y), min(first.z, first.w));
}

template<typename T> uint4 WaveMatch(T value)
{
    uint4 matching = 0;
    for (uint4 left = WaveActiveBallot(true); any(left);)
    {
        T other = WaveReadLaneAt(value, FirstLane(left));
        bool is_same = all(or(value == other, and(value != value, other != other)));
        uint4 part = WaveActiveBallot(is_same);
        matching = is_same ? part : matching;
        left &= ~(part | select(uint4(0, 1, 2, 3) == FirstLane(left) / 32, 1u << FirstLane(left), 0));
    }
    return matching;
}

struct Sum { template<typename T> T Before(T x, bool counts) { return WavePrefixSum(select(counts, x, (T)0)); } };
struct Product { template<typename T> T Before(T x, bool counts) { return WavePrefixProduct(select(counts, x, (T)1)); } };
struct And { template<typename T> T Before(T x, bool counts) { return __WavePrefixBitAnd(select(counts, x, ~(T)0)); } };
struct Or { template<typename T> T Before(T x, bool counts) { return __WavePrefixBitOr(select(counts, x, (T)0)); } };
struct Xor { template<typename T> T Before(T x, bool counts) { return __WavePrefixBitXor(select(counts, x, (T)0)); } };

template<typename Operation, typename T> T InParts(T value, uint4 mask)
{
    Operation operation;
    T result = value;
    uint4 left = WaveActiveBallot(true);
    for (mask &= left; any(left);)
    {
        bool is_in = all(mask == WaveReadLaneAt(mask, FirstLane(left)));
        result = select(is_in, operation.Before(value, is_in), result);
        left &= ~WaveActiveBallot(is_in);
    }
    return result;
}

template<typename T> T WaveMultiPrefixSum(T value, uint4 mask) { return InParts<Sum>(value, mask); }
template<typename T> T WaveMultiPrefixProduct(T value, uint4 mask) { return InParts<Product>(value, mask); }
template<typename T> T WaveMultiPrefixBitAnd(T value, uint4 mask) { return InParts<And>(value, mask); }
template<typename T> T WaveMultiPrefixBitOr(T value, uint4 mask) { return InParts<Or>(value, mask); }
template<typename T> T WaveMultiPrefixBitXor(T value, uint4 mask) { return InParts<Xor>(value, mask); }
uint WaveMultiPrefixCountBits(bool bit, uint4 mask) { return InParts<Sum>((uint)bit, mask); }

bool QuadAny(bool value)
{
    value = or(value, QuadReadAcrossX(value));
    return or(value, QuadReadAcrossY(value));
}

bool QuadAll(bool value) { return !QuadAny(!value); }
}

// The part of SPIR-V's enums that the extension uses. tests/native checks each against Khronos's grammar.
#pragma once

#include <cstdint>

namespace spirv {

enum class Op : std::uint32_t {
    Undef = 1,
    Name = 5,
    MemberName = 6,
    Line = 8,
    ExtInstImport = 11,
    ExtInst = 12,
    EntryPoint = 15,
    TypeVoid = 19,
    TypeBool = 20,
    TypeInt = 21,
    TypeVector = 23,
    TypeMatrix = 24,
    TypeArray = 28,
    TypeRuntimeArray = 29,
    TypeStruct = 30,
    TypePointer = 32,
    ConstantTrue = 41,
    ConstantFalse = 42,
    Constant = 43,
    ConstantComposite = 44,
    Function = 54,
    FunctionParameter = 55,
    FunctionEnd = 56,
    FunctionCall = 57,
    Variable = 59,
    Load = 61,
    Store = 62,
    AccessChain = 65,
    Decorate = 71,
    MemberDecorate = 72,
    VectorExtractDynamic = 77,
    CompositeConstruct = 80,
    CompositeExtract = 81,
    CompositeInsert = 82,
    Transpose = 84,
    SampledImage = 86,
    ImageRead = 98,
    Image = 100,
    ImageQuerySamples = 107,
    ConvertFToU = 109,
    BitCount = 205,
    Phi = 245,
    LoopMerge = 246,
    SelectionMerge = 247,
    Label = 248,
    Branch = 249,
    BranchConditional = 250,
    Switch = 251,
    Kill = 252,
    Return = 253,
    ReturnValue = 254,
    Unreachable = 255,
    DecorateId = 332,
    TerminateInvocation = 4416,
    DecorateString = 5632,
    MemberDecorateString = 5633,
};

enum class StorageClass : std::uint32_t {
    UniformConstant = 0,
    Input = 1,
    Uniform = 2,
    Private = 6,
    Function = 7,
    PushConstant = 9,
};

enum class Decoration : std::uint32_t {
    RelaxedPrecision = 0,
    Block = 2,
    BuiltIn = 11,
    Volatile = 21,
    UniformId = 27,
    NoContraction = 42,
    CounterBuffer = 5634,
    UserSemantic = 5635,
    UserTypeGOOGLE = 5636,
};

enum class LoopControl : std::uint32_t {
    Unroll = 1,
};

enum class BuiltIn : std::uint32_t {
    HelperInvocation = 23,
};

}  // namespace spirv

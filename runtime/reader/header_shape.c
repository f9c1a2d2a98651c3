/* These tables describe how a stage's header is decoded. */

typedef char EnumsHave32Bits[sizeof(CookerType) == sizeof(uint32_t) ? 1 : -1];

static const Choice stage_names[] = {
    {"vertex", COOKER_STAGE_VERTEX},         {"hull", COOKER_STAGE_HULL},
    {"domain", COOKER_STAGE_DOMAIN},         {"geometry", COOKER_STAGE_GEOMETRY},
    {"pixel", COOKER_STAGE_PIXEL},           {"compute", COOKER_STAGE_COMPUTE},
    {"mesh", COOKER_STAGE_MESH},             {"amplification", COOKER_STAGE_AMPLIFICATION},
    {"raygen", COOKER_STAGE_RAYGEN},         {"anyhit", COOKER_STAGE_ANYHIT},
    {"closesthit", COOKER_STAGE_CLOSESTHIT}, {"miss", COOKER_STAGE_MISS},
    {"callable", COOKER_STAGE_CALLABLE},     {"intersection", COOKER_STAGE_INTERSECTION}};
static const Choice descriptor_names[] = {
    {"sampler", COOKER_DESCRIPTOR_SAMPLER},
    {"combined_image_sampler", COOKER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER},
    {"sampled_image", COOKER_DESCRIPTOR_SAMPLED_IMAGE},
    {"storage_image", COOKER_DESCRIPTOR_STORAGE_IMAGE},
    {"uniform_texel_buffer", COOKER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER},
    {"storage_texel_buffer", COOKER_DESCRIPTOR_STORAGE_TEXEL_BUFFER},
    {"uniform_buffer", COOKER_DESCRIPTOR_UNIFORM_BUFFER},
    {"storage_buffer", COOKER_DESCRIPTOR_STORAGE_BUFFER},
    {"uniform_buffer_dynamic", COOKER_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC},
    {"input_attachment", COOKER_DESCRIPTOR_INPUT_ATTACHMENT},
    {"acceleration_structure_khr", COOKER_DESCRIPTOR_ACCELERATION_STRUCTURE},
    {"mutable_ext", COOKER_DESCRIPTOR_MUTABLE}}; /* This one comes last, since only a binding can have it. */
static const Choice kind_names[] = {
    {"cbuffer", COOKER_KIND_CBUFFER},             {"structured_buffer", COOKER_KIND_STRUCTURED_BUFFER},
    {"tbuffer", COOKER_KIND_TBUFFER},             {"byte_address_buffer", COOKER_KIND_BYTE_ADDRESS_BUFFER},
    {"counter", COOKER_KIND_COUNTER},             {"storage_block", COOKER_KIND_STORAGE_BLOCK},
    {"texel_buffer", COOKER_KIND_TEXEL_BUFFER},   {"texture_1d", COOKER_KIND_TEXTURE_1D},
    {"texture_2d", COOKER_KIND_TEXTURE_2D},       {"texture_3d", COOKER_KIND_TEXTURE_3D},
    {"texture_cube", COOKER_KIND_TEXTURE_CUBE},   {"subpass_input", COOKER_KIND_SUBPASS_INPUT},
    {"sampler", COOKER_KIND_SAMPLER},             {"comparison_sampler", COOKER_KIND_COMPARISON_SAMPLER},
    {"acceleration_structure", COOKER_KIND_ACCELERATION_STRUCTURE}};
static const Choice type_names[] = {
    {"struct", COOKER_TYPE_STRUCT}, {"bool", COOKER_TYPE_BOOL},     {"half", COOKER_TYPE_HALF},
    {"float", COOKER_TYPE_FLOAT},   {"double", COOKER_TYPE_DOUBLE}, {"int8_t", COOKER_TYPE_INT8},
    {"uint8_t", COOKER_TYPE_UINT8}, {"int16_t", COOKER_TYPE_INT16}, {"uint16_t", COOKER_TYPE_UINT16},
    {"int", COOKER_TYPE_INT},       {"uint", COOKER_TYPE_UINT},     {"int64_t", COOKER_TYPE_INT64},
    {"uint64_t", COOKER_TYPE_UINT64}};
static const Choice primitive_names[] = {
    {"point", COOKER_PRIMITIVE_POINT},       {"line", COOKER_PRIMITIVE_LINE},
    {"triangle", COOKER_PRIMITIVE_TRIANGLE}, {"lineadj", COOKER_PRIMITIVE_LINE_ADJACENCY},
    {"triangleadj", COOKER_PRIMITIVE_TRIANGLE_ADJACENCY}};

static const Shape a_u32 = {U32, sizeof(uint32_t), NULL, 0}, a_u64 = {U64, sizeof(uint64_t), NULL, 0};
static const Shape a_flag = {FLAG, sizeof(bool), NULL, 0}, a_number = {NUMBER, sizeof(CookerNumber), NULL, 0};
static const Shape a_text = {TEXT, sizeof(char *), NULL, 0}, a_text_or_nil = {TEXT_OR_NIL, sizeof(char *), NULL, 0};
static const Shape a_register = {REGISTER, sizeof(CookerRegister), NULL, 0};
static const Shape a_stage = SHAPE(CHOICE, CookerStageKind, stage_names);
static const Shape a_descriptor_type = {CHOICE, sizeof(uint32_t), descriptor_names, COUNT(descriptor_names) - 1};
static const Shape a_kind = SHAPE(CHOICE, CookerResourceKind, kind_names);
static const Shape a_type = SHAPE(CHOICE, CookerType, type_names);
static const Shape a_primitive = SHAPE(CHOICE, CookerPrimitive, primitive_names);

/* A member holds members. With the shape and its fields in one object, each can name the other, in C++ too. */
static const struct {
    Shape shape;
    Field fields[15];
} a_member = {{RECORD, sizeof(CookerMember), a_member.fields, 15},
              {FIELD(CookerMember, name, a_text, NEEDED),
               FIELD(CookerMember, type, a_type, NEEDED),
               FIELD(CookerMember, rows, a_u32, ONE_BY_DEFAULT),
               FIELD(CookerMember, columns, a_u32, ONE_BY_DEFAULT),
               FIELD(CookerMember, offset, a_u32, NEEDED),
               FIELD(CookerMember, size, a_u32, NEEDED),
               FIELD(CookerMember, used, a_flag, NEEDED),
               LIST_OF(CookerMember, array, array_count, a_u32),
               FIELD(CookerMember, array_stride, a_u32, MAYBE),
               FIELD(CookerMember, row_major, a_flag, MAYBE),
               FIELD(CookerMember, matrix_stride, a_u32, MAYBE),
               FIELD(CookerMember, bit_offset, a_u32, MAYBE),
               FIELD(CookerMember, bit_width, a_u32, MAYBE),
               AS("struct", CookerMember, struct_name, a_text, MAYBE),
               LIST_OF(CookerMember, members, member_count, a_member.shape)}};

static const Field descriptor_fields[] = {
    FIELD(CookerDescriptor, name, a_text, NEEDED),
    FIELD(CookerDescriptor, set, a_u32, NEEDED),
    FIELD(CookerDescriptor, binding, a_u32, NEEDED),
    FIELD(CookerDescriptor, count, a_u32, NEEDED),
    AS("descriptor_type", CookerDescriptor, type, a_descriptor_type, NEEDED),
    AS("register", CookerDescriptor, hlsl, a_register, MAYBE),
    AS("space", CookerDescriptor, hlsl.space, a_u32, NEEDED),
    FIELD(CookerDescriptor, kind, a_kind, NEEDED),
    FIELD(CookerDescriptor, writable, a_flag, MAYBE),
    FIELD(CookerDescriptor, arrayed, a_flag, MAYBE),
    FIELD(CookerDescriptor, multisampled, a_flag, MAYBE),
    FIELD(CookerDescriptor, sampled_type, a_type, MAYBE),
    FIELD(CookerDescriptor, format, a_text, MAYBE),
    FIELD(CookerDescriptor, input_attachment_index, a_u32, MAYBE),
    FIELD(CookerDescriptor, counter_of, a_text, MAYBE),
    FIELD(CookerDescriptor, size, a_u32, MAYBE),
    FIELD(CookerDescriptor, stride, a_u32, MAYBE),
    AS("struct", CookerDescriptor, struct_name, a_text, MAYBE),
    LIST_OF(CookerDescriptor, members, member_count, a_member.shape),
    FIELD(CookerDescriptor, sampler, a_text, MAYBE),
    AS("sampler_register", CookerDescriptor, sampler_hlsl, a_register, MAYBE),
    AS("sampler_space", CookerDescriptor, sampler_hlsl.space, a_u32, MAYBE),
    FIELD(CookerDescriptor, compares, a_flag, MAYBE),
    FIELD(CookerDescriptor, immutable, a_flag, MAYBE),
    FIELD(CookerDescriptor, pinned, a_flag, MAYBE)};
static const Field push_fields[] = {
    FIELD(CookerPushConstants, name, a_text, NEEDED),
    FIELD(CookerPushConstants, size, a_u32, NEEDED),
    LIST_OF(CookerPushConstants, members, member_count, a_member.shape)};
static const Field constant_fields[] = {
    FIELD(CookerSpecializationConstant, name, a_text, NEEDED),
    FIELD(CookerSpecializationConstant, id, a_u32, NEEDED),
    FIELD(CookerSpecializationConstant, type, a_type, NEEDED),
    FIELD(CookerSpecializationConstant, size, a_u32, NEEDED),
    AS("default", CookerSpecializationConstant, default_value, a_number, NEEDED)};
static const Field varying_fields[] = {
    FIELD(CookerVarying, semantic, a_text, NEEDED), FIELD(CookerVarying, location, a_u32, NEEDED),
    FIELD(CookerVarying, format, a_text, NEEDED),   FIELD(CookerVarying, patch, a_flag, MAYBE),
    FIELD(CookerVarying, index, a_u32, MAYBE),    FIELD(CookerVarying, stream, a_u32, MAYBE)};
static const Field attribute_fields[] = {
    FIELD(CookerVertexAttribute, semantic, a_text, NEEDED),
    FIELD(CookerVertexAttribute, location, a_u32, NEEDED),
    FIELD(CookerVertexAttribute, format, a_text, NEEDED),
    FIELD(CookerVertexAttribute, offset, a_u32, NEEDED),
    FIELD(CookerVertexAttribute, used, a_flag, NEEDED)};
static const Field capture_fields[] = {
    FIELD(CookerCapture, semantic, a_text, NEEDED),
    FIELD(CookerCapture, offset, a_u32, NEEDED),
    FIELD(CookerCapture, format, a_text, NEEDED)};
static const Shape a_capture = SHAPE(RECORD, CookerCapture, capture_fields);
static const Field capture_buffer_fields[] = {
    FIELD(CookerCaptureBuffer, buffer, a_u32, NEEDED),
    FIELD(CookerCaptureBuffer, stream, a_u32, NEEDED),
    FIELD(CookerCaptureBuffer, stride, a_u32, NEEDED),
    LIST_OF(CookerCaptureBuffer, captures, capture_count, a_capture)};
static const Field count_fields[] = {
    FIELD(CookerDescriptorCounts, images, a_u32, NEEDED),
    FIELD(CookerDescriptorCounts, buffers, a_u32, NEEDED),
    FIELD(CookerDescriptorCounts, texel_buffers, a_u32, NEEDED)};
static const Field mask_fields[] = {
    FIXED_OF(CookerSlotMasks, b, 2, a_u64), FIXED_OF(CookerSlotMasks, t, 2, a_u64),
    FIXED_OF(CookerSlotMasks, s, 2, a_u64), FIXED_OF(CookerSlotMasks, u, 2, a_u64)};

static const Shape a_descriptor = SHAPE(RECORD, CookerDescriptor, descriptor_fields);
static const Shape a_push_block = SHAPE(RECORD, CookerPushConstants, push_fields);
static const Shape a_constant = SHAPE(RECORD, CookerSpecializationConstant, constant_fields);
static const Shape a_varying = SHAPE(RECORD, CookerVarying, varying_fields);
static const Shape an_attribute = SHAPE(RECORD, CookerVertexAttribute, attribute_fields);
static const Shape a_capture_buffer = SHAPE(RECORD, CookerCaptureBuffer, capture_buffer_fields);
static const Shape the_counts = SHAPE(RECORD, CookerDescriptorCounts, count_fields);
static const Shape the_masks = SHAPE(RECORD, CookerSlotMasks, mask_fields);

static const Field header_fields[] = {
    FIELD(CookerHeader, entry_point, a_text, NEEDED),
    FIELD(CookerHeader, vulkan, a_text, NEEDED),
    LIST_AS("requires", CookerHeader, features, feature_count, a_text),
    LIST_OF(CookerHeader, descriptors, descriptor_count, a_descriptor),
    FIELD(CookerHeader, descriptor_counts, the_counts, NEEDED),
    FIELD(CookerHeader, slot_masks, the_masks, NEEDED),
    FIELD(CookerHeader, push_constants, a_push_block, MAYBE),
    LIST_OF(CookerHeader, specialization_constants, specialization_constant_count, a_constant),
    LIST_OF(CookerHeader, inputs, input_count, a_varying),
    LIST_OF(CookerHeader, outputs, output_count, a_varying),
    LIST_OF(CookerHeader, builtin_inputs, builtin_input_count, a_text),
    LIST_OF(CookerHeader, builtin_outputs, builtin_output_count, a_text),
    FIXED_OF(CookerHeader, workgroup_size, 3, a_u32),
    FIELD(CookerHeader, patch_control_points, a_u32, MAYBE),
    FIELD(CookerHeader, input_primitive, a_primitive, MAYBE),
    FIELD(CookerHeader, wave_size, a_u32, MAYBE),
    FIELD(CookerHeader, y_flipped, a_flag, NEEDED),
    FIELD(CookerHeader, shared_memory, a_u32, MAYBE),
    FIELD(CookerHeader, output_vertices, a_u32, MAYBE),
    LIST_OF(CookerHeader, stream_output, stream_output_count, a_capture_buffer),
    FIELD(CookerHeader, shader_record, a_push_block, MAYBE),
    FIELD(CookerHeader, payload_size, a_u32, MAYBE),
    FIELD(CookerHeader, attribute_size, a_u32, MAYBE),
    FIELD(CookerHeader, callable_data_size, a_u32, MAYBE),
    LIST_OF(CookerHeader, addressed_structs, addressed_struct_count, a_push_block),
    FIELD(CookerHeader, output_primitives, a_u32, MAYBE),
    LIST_OF(CookerHeader, vertex_attributes, vertex_attribute_count, an_attribute),
    FIELD(CookerHeader, vertex_stride, a_u32, MAYBE)};
static const Shape a_header = SHAPE(RECORD, CookerHeader, header_fields);

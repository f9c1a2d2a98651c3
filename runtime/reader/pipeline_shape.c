/* These tables describe how a stored pipeline is decoded. */

static const Choice flag_names[] = {{"update_after_bind", COOKER_UPDATE_AFTER_BIND},
                                    {"partially_bound", COOKER_PARTIALLY_BOUND},
                                    {"variable_count", COOKER_VARIABLE_COUNT}};
static const Choice filter_names[] = {{"nearest", 0}, {"linear", 1}};
static const Choice address_names[] = {
    {"repeat", 0}, {"mirrored_repeat", 1}, {"clamp_to_edge", 2}, {"clamp_to_border", 3}, {"mirror_clamp_to_edge", 4}};
static const Choice comparison_names[] = {
    {"never", 0},   {"less", 1},      {"equal", 2},            {"less_or_equal", 3},
    {"greater", 4}, {"not_equal", 5}, {"greater_or_equal", 6}, {"always", 7}};
static const Choice border_names[] = {
    {"float_transparent_black", 0}, {"int_transparent_black", 1}, {"float_opaque_black", 2},
    {"int_opaque_black", 3},        {"float_opaque_white", 4},    {"int_opaque_white", 5}};
static const Choice reduction_names[] = {{"weighted_average", 0}, {"min", 1}, {"max", 2}};
static const Choice root_names[] = {
    {"constants", COOKER_ROOT_CONSTANTS}, {"descriptor", COOKER_ROOT_DESCRIPTOR}, {"table", COOKER_ROOT_TABLE}};
static const Choice group_names[] = {{"raygen", COOKER_GROUP_RAYGEN}, {"miss", COOKER_GROUP_MISS},
                                     {"hit", COOKER_GROUP_HIT},       {"callable", COOKER_GROUP_CALLABLE}};

static const Shape a_float = {F32, sizeof(float), NULL, 0};
static const Shape a_binding_type = SHAPE(CHOICE, uint32_t, descriptor_names);
static const Shape a_binding_flag = SHAPE(CHOICE, uint32_t, flag_names);
static const Shape a_filter = SHAPE(CHOICE, uint32_t, filter_names);
static const Shape an_address_mode = SHAPE(CHOICE, uint32_t, address_names);
static const Shape a_comparison = SHAPE(CHOICE, uint32_t, comparison_names);
static const Shape a_border = SHAPE(CHOICE, uint32_t, border_names);
static const Shape a_reduction = SHAPE(CHOICE, uint32_t, reduction_names);
static const Shape a_root_kind = SHAPE(CHOICE, CookerRootKind, root_names);
static const Shape a_group_kind = SHAPE(CHOICE, CookerGroupKind, group_names);

static const Field sampler_fields[] = {
    FIELD(CookerSampler, mag_filter, a_filter, NEEDED),
    FIELD(CookerSampler, min_filter, a_filter, NEEDED),
    FIELD(CookerSampler, mipmap_mode, a_filter, NEEDED),
    FIXED_OF(CookerSampler, address_modes, 3, an_address_mode),
    FIELD(CookerSampler, compares, a_flag, NEEDED),
    FIELD(CookerSampler, compare_op, a_comparison, NEEDED),
    FIELD(CookerSampler, border_color, a_border, NEEDED),
    FIELD(CookerSampler, reduction, a_reduction, NEEDED),
    FIELD(CookerSampler, mip_lod_bias, a_float, NEEDED),
    FIELD(CookerSampler, max_anisotropy, a_float, NEEDED),
    FIELD(CookerSampler, min_lod, a_float, NEEDED),
    FIELD(CookerSampler, max_lod, a_float, NEEDED)};
static const Shape a_sampler = SHAPE(RECORD, CookerSampler, sampler_fields);

static const Field binding_fields[] = {
    FIELD(CookerBinding, set, a_u32, NEEDED),
    FIELD(CookerBinding, binding, a_u32, NEEDED),
    AS("descriptor_type", CookerBinding, type, a_binding_type, NEEDED),
    FIELD(CookerBinding, count, a_u32, NEEDED),
    FIELD(CookerBinding, stages, a_stage, MASK),
    FIELD(CookerBinding, flags, a_binding_flag, MASK),
    LIST_OF(CookerBinding, mutable_types, mutable_type_count, a_descriptor_type),
    FIELD(CookerBinding, sampler, a_sampler, POINTED_TO),
    FIELD(CookerBinding, name, a_text, MAYBE),
    AS("register", CookerBinding, hlsl, a_register, MAYBE),
    AS("space", CookerBinding, hlsl.space, a_u32, MAYBE),
    FIELD(CookerBinding, size, a_u32, MAYBE),
    FIELD(CookerBinding, root_parameter, a_u32, NONE_BY_DEFAULT)};
static const Field range_fields[] = {
    FIELD(CookerPushRange, size, a_u32, NEEDED),
    FIELD(CookerPushRange, stages, a_stage, MASK)};
static const Field root_fields[] = {
    FIELD(CookerRootParameter, kind, a_root_kind, NEEDED),
    FIELD(CookerRootParameter, stages, a_stage, MASK),
    FIELD(CookerRootParameter, set, a_u32, MAYBE),
    FIELD(CookerRootParameter, binding, a_u32, MAYBE),
    FIELD(CookerRootParameter, offset, a_u32, MAYBE),
    FIELD(CookerRootParameter, size, a_u32, MAYBE),
    AS("register", CookerRootParameter, hlsl, a_register, MAYBE),
    AS("space", CookerRootParameter, hlsl.space, a_u32, MAYBE)};
static const Field group_fields[] = {
    FIELD(CookerGroup, name, a_text, NEEDED),
    FIELD(CookerGroup, kind, a_group_kind, NEEDED),
    FIELD(CookerGroup, general, a_u32, NONE_BY_DEFAULT),
    FIELD(CookerGroup, closesthit, a_u32, NONE_BY_DEFAULT),
    FIELD(CookerGroup, anyhit, a_u32, NONE_BY_DEFAULT),
    FIELD(CookerGroup, intersection, a_u32, NONE_BY_DEFAULT),
    FIELD(CookerGroup, record_size, a_u32, MAYBE)};

static const Shape a_binding = SHAPE(RECORD, CookerBinding, binding_fields);
static const Shape a_push_range = SHAPE(RECORD, CookerPushRange, range_fields);
static const Shape a_root_parameter = SHAPE(RECORD, CookerRootParameter, root_fields);
static const Shape a_group = SHAPE(RECORD, CookerGroup, group_fields);

static const Field pipeline_fields[] = {
    LIST_AS("layout", CookerStoredPipeline, bindings, binding_count, a_binding),
    FIELD(CookerStoredPipeline, push_range, a_push_range, MAYBE),
    LIST_OF(CookerStoredPipeline, root_parameters, root_parameter_count, a_root_parameter),
    LIST_OF(CookerStoredPipeline, groups, group_count, a_group),
    LIST_AS("requires", CookerStoredPipeline, features, feature_count, a_text)};
static const Shape a_pipeline = SHAPE(RECORD, CookerStoredPipeline, pipeline_fields);

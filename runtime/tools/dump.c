/* cooker-dump BUNDLE [--uses | [--nearest] SHADER [NAME=VALUE ...]]
 *
 * Prints what the C reader sees, a line of JSON for each permutation. The tests compare it with the Python reader.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

/* Every value ends in a comma, and every list and object in a last `0` entry, which spares us counting commas. */
#define NUMBER(record, field) printf("\"" #field "\":%" PRIu64 ",", (uint64_t)(record)->field)
#define TEXT(record, field) (printf("\"" #field "\":"), print_text((record)->field))
#define LIST(record, field, count, print)                 \
    do {                                                  \
        printf("\"" #field "\":[");                       \
        for (uint32_t item = 0; item < (count); item++)   \
            print(&(record)->field[item]);                \
        printf("0],");                                    \
    } while (0)
#define REAL(record, field) printf("\"" #field "\":%.17g,", (double)(record)->field)
#define REGISTER(record, field) (NUMBER(record, field.kind), NUMBER(record, field.slot), NUMBER(record, field.space))
#define BEGIN() printf("{")
#define END() printf("\"\":0},")

static void print_text(const char *text)
{
    printf(text ? "\"" : "null");
    for (const unsigned char *at = (const unsigned char *)text; at && *at; at++)
        printf(*at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    printf(text ? "\"," : ",");
}

static void print_name(const char *const *name)
{
    print_text(*name);
}

#define PRINT_INTEGER(pointer) printf("%" PRIu64 ",", (uint64_t)*(pointer))

static void print_member(const CookerMember *member)
{
    BEGIN(), TEXT(member, name), NUMBER(member, type), NUMBER(member, rows), NUMBER(member, columns);
    NUMBER(member, offset), NUMBER(member, size), NUMBER(member, used), NUMBER(member, row_major);
    NUMBER(member, matrix_stride), NUMBER(member, array_stride), TEXT(member, struct_name);
    NUMBER(member, bit_offset), NUMBER(member, bit_width);
    LIST(member, array, member->array_count, PRINT_INTEGER);
    LIST(member, members, member->member_count, print_member);
    END();
}

static void print_descriptor(const CookerDescriptor *each)
{
    BEGIN(), TEXT(each, name), NUMBER(each, set), NUMBER(each, binding), NUMBER(each, count), NUMBER(each, type);
    REGISTER(each, hlsl), NUMBER(each, kind);
    NUMBER(each, writable), NUMBER(each, arrayed), NUMBER(each, multisampled), NUMBER(each, sampled_type);
    TEXT(each, format), NUMBER(each, input_attachment_index), TEXT(each, counter_of), NUMBER(each, size);
    NUMBER(each, stride), TEXT(each, struct_name), TEXT(each, sampler), REGISTER(each, sampler_hlsl);
    NUMBER(each, compares), NUMBER(each, immutable), NUMBER(each, pinned);
    LIST(each, members, each->member_count, print_member);
    END();
}

static void print_constant(const CookerSpecializationConstant *each)
{
    BEGIN(), TEXT(each, name), NUMBER(each, id), NUMBER(each, type), NUMBER(each, size);
    printf("\"integer\":%" PRId64 ",\"real\":%.17g,", each->default_value.integer, each->default_value.real);
    END();
}

static void print_varying(const CookerVarying *each)
{
    BEGIN(), TEXT(each, semantic), NUMBER(each, location), TEXT(each, format), NUMBER(each, patch), NUMBER(each, index);
    NUMBER(each, stream), END();
}

static void print_attribute(const CookerVertexAttribute *each)
{
    BEGIN(), TEXT(each, semantic), NUMBER(each, location), TEXT(each, format), NUMBER(each, offset), NUMBER(each, used);
    END();
}

static void print_capture(const CookerCapture *each)
{
    BEGIN(), TEXT(each, semantic), NUMBER(each, offset), TEXT(each, format), END();
}

static void print_block(const CookerPushConstants *each)
{
    BEGIN(), TEXT(each, name), NUMBER(each, size);
    LIST(each, members, each->member_count, print_member);
    END();
}

static void print_capture_buffer(const CookerCaptureBuffer *each)
{
    BEGIN(), NUMBER(each, buffer), NUMBER(each, stream), NUMBER(each, stride);
    LIST(each, captures, each->capture_count, print_capture);
    END();
}

static void print_header(const CookerHeader *header)
{
    TEXT(header, entry_point), TEXT(header, vulkan), NUMBER(header, descriptor_counts.images);
    NUMBER(header, descriptor_counts.buffers), NUMBER(header, descriptor_counts.texel_buffers);
    TEXT(header, push_constants.name), NUMBER(header, push_constants.size), NUMBER(header, patch_control_points);
    NUMBER(header, input_primitive), NUMBER(header, wave_size), NUMBER(header, y_flipped);
    NUMBER(header, output_primitives), NUMBER(header, vertex_stride);
    NUMBER(header, shared_memory), NUMBER(header, output_vertices), NUMBER(header, payload_size);
    NUMBER(header, attribute_size), NUMBER(header, callable_data_size);
    TEXT(header, shader_record.name), NUMBER(header, shader_record.size);
    LIST(header, shader_record.members, header->shader_record.member_count, print_member);
    LIST(header, addressed_structs, header->addressed_struct_count, print_block);
    LIST(header, stream_output, header->stream_output_count, print_capture_buffer);
    LIST(header, features, header->feature_count, print_name);
    LIST(header, descriptors, header->descriptor_count, print_descriptor);
    LIST(header, slot_masks.b, 2, PRINT_INTEGER);
    LIST(header, slot_masks.t, 2, PRINT_INTEGER);
    LIST(header, slot_masks.s, 2, PRINT_INTEGER);
    LIST(header, slot_masks.u, 2, PRINT_INTEGER);
    LIST(header, push_constants.members, header->push_constants.member_count, print_member);
    LIST(header, specialization_constants, header->specialization_constant_count, print_constant);
    LIST(header, inputs, header->input_count, print_varying);
    LIST(header, vertex_attributes, header->vertex_attribute_count, print_attribute);
    LIST(header, outputs, header->output_count, print_varying);
    LIST(header, builtin_inputs, header->builtin_input_count, print_name);
    LIST(header, builtin_outputs, header->builtin_output_count, print_name);
    LIST(header, workgroup_size, 3, PRINT_INTEGER);
}

static void print_stage(const CookerStage *stage)
{
    BEGIN(), NUMBER(stage, kind);
    LIST(stage, spirv, stage->spirv_size / 4, PRINT_INTEGER);
    LIST(stage, module_digest, COOKER_DIGEST_SIZE, PRINT_INTEGER);
    print_header(&stage->header);
    END();
}

static void print_sampler(const CookerSampler *each)
{
    BEGIN(), NUMBER(each, mag_filter), NUMBER(each, min_filter), NUMBER(each, mipmap_mode), NUMBER(each, compares);
    NUMBER(each, compare_op), NUMBER(each, border_color), NUMBER(each, reduction), REAL(each, mip_lod_bias);
    REAL(each, max_anisotropy), REAL(each, min_lod), REAL(each, max_lod);
    LIST(each, address_modes, 3, PRINT_INTEGER);
    END();
}

static void print_binding(const CookerBinding *each)
{
    BEGIN(), NUMBER(each, set), NUMBER(each, binding), NUMBER(each, type), NUMBER(each, count), NUMBER(each, stages);
    NUMBER(each, flags), TEXT(each, name), REGISTER(each, hlsl), NUMBER(each, size), NUMBER(each, root_parameter);
    LIST(each, mutable_types, each->mutable_type_count, PRINT_INTEGER);
    LIST(each, sampler, each->sampler != NULL, print_sampler);
    END();
}

static void print_root_parameter(const CookerRootParameter *each)
{
    BEGIN(), NUMBER(each, kind), NUMBER(each, stages), NUMBER(each, set), NUMBER(each, binding), NUMBER(each, offset);
    NUMBER(each, size), REGISTER(each, hlsl), END();
}

static void print_group(const CookerGroup *each)
{
    BEGIN(), TEXT(each, name), NUMBER(each, kind), NUMBER(each, general), NUMBER(each, closesthit);
    NUMBER(each, anyhit), NUMBER(each, intersection), NUMBER(each, record_size), END();
}

static void print_pipeline(const CookerStageSet *set)
{
    const CookerStoredPipeline *stored = set->stages[0].stored;
    CookerPushRange range = cooker_push_range(set);
    CookerBinding binding;
    CookerGroup group;
    printf("\"pipeline\":"), BEGIN(), NUMBER(&range, size), NUMBER(&range, stages);
    LIST(stored, features, stored ? stored->feature_count : 0, print_name);
    printf("\"layout\":[");
    for (uint64_t cursor = 0; cooker_next_binding(set, &cursor, &binding);)
        print_binding(&binding);
    printf("0],\"set_digests\":[");
    for (uint32_t at = 0; at < cooker_set_count(set); at++)
        printf("\"%016" PRIx64 "\",", cooker_set_digest(set, at));
    printf("0],\"root_parameters\":[");
    for (uint32_t at = 0; cooker_root_parameter(set, at); at++)
        print_root_parameter(cooker_root_parameter(set, at));
    printf("0],\"groups\":[");
    for (uint32_t at = 0; cooker_group(set, at, &group); at++)
        print_group(&group);
    printf("0],"), END();
}

static void print_value(const CookerConstant *each)
{
    printf("[\"%s\",%" PRIu32 ",%d,%" PRIu32 ",0],", each->name, each->id, (int)each->type, each->bits);
}

static void print_loaded(const CookerShader *shader, uint32_t permutation, const CookerStageSet *set)
{
    CookerDefine *defines = NEW(CookerDefine, shader->axis_count);
    check_result(cooker_permutation_defines(shader, permutation, defines));
    BEGIN(), TEXT(shader, name);
    LIST(set, stages, set->stage_count, print_stage);
    print_pipeline(set);
    LIST(set->stages, constants, set->stages->constant_count, print_value);
    printf("\"defines\":[");
    for (uint32_t axis = 0; axis < shader->axis_count; axis++)
        print_text(defines[axis].name), print_text(defines[axis].value);
    printf("0]}\n");
    cooker_free_stage_set(set);
    free(defines);
}

static void print_permutation(const CookerShader *shader, uint32_t permutation)
{
    const CookerStageSet *set;
    check_result(cooker_load(shader, permutation, &set));
    print_loaded(shader, permutation, set);
}

/* Each use takes two lines: the bytes of its key, and its permutation. */
static void print_uses(const CookerBundle *bundle)
{
    CookerUses *uses;
    check_result(cooker_open_uses(bundle, &uses));
    for (uint32_t index = 0; index < cooker_use_count(uses); index++) {
        const CookerUse *use = cooker_use_at(uses, index);
        const CookerStageSet *set;
        printf("[");
        for (uint32_t at = 0; at < use->key_size; at++)
            PRINT_INTEGER((const uint8_t *)use->key + at);
        printf("0]\n");
        check_result(cooker_load_use(uses, index, &set));
        print_loaded(use->shader, use->permutation, set);
    }
    cooker_close_uses(uses);
}

static void print_one(const CookerBundle *bundle, const char *name, char **texts, size_t count)
{
    CookerDefine *defines = NEW(CookerDefine, count);
    const CookerShader *shader;
    uint32_t permutation;
    for (size_t at = 0; at < count; at++)
        defines[at] = parse_define(texts[at]);
    cooker_free_stage_set(load_permutation(bundle, name, defines, count));
    check_result(cooker_find_shader(bundle, name, &shader));
    check_result(cooker_find_permutation(shader, defines, count, &permutation));
    print_permutation(shader, permutation);
}

/* Prints a line for each axis that differs, and then the nearest permutation. */
static void print_nearest(const CookerBundle *bundle, const char *name, char **texts, size_t count)
{
    CookerDefine *defines = NEW(CookerDefine, count);
    const CookerShader *shader;
    uint32_t permutation, differing;
    for (size_t at = 0; at < count; at++)
        defines[at] = parse_define(texts[at]);
    check_result(cooker_find_shader(bundle, name, &shader));
    CookerDifference *differences = NEW(CookerDifference, shader->axis_count);
    check_result(cooker_find_nearest(shader, defines, count, &permutation, differences, &differing));
    for (const CookerDifference *each = differences; each < differences + differing; each++)
        printf("["), print_text(each->axis), print_text(each->wanted), print_text(each->found), printf("0]\n");
    print_permutation(shader, permutation);
}

int main(int argc, char **argv)
{
    use_utf8(&argc, &argv);
    if (argc < 2) {
        fputs("usage: cooker-dump BUNDLE [--uses | [--nearest] SHADER [NAME=VALUE ...]]\n", stderr);
        return EXIT_USAGE;
    }
    const CookerBundle *bundle = open_bundle(argv[1]);
    if (cooker_is_incomplete(bundle))
        fputs("the bundle is incomplete\n", stderr);
    if (argc == 3 && !strcmp(argv[2], "--uses"))
        print_uses(bundle);
    else if (argc > 3 && !strcmp(argv[2], "--nearest"))
        print_nearest(bundle, argv[3], argv + 4, (size_t)argc - 4);
    else if (argc > 2)
        print_one(bundle, argv[2], argv + 3, (size_t)argc - 3);
    for (uint32_t index = 0; argc == 2 && index < cooker_shader_count(bundle); index++) {
        const CookerShader *shader;
        check_result(cooker_shader_at(bundle, index, &shader));
        for (uint32_t permutation = 0; permutation < shader->permutation_count; permutation++)
            print_permutation(shader, permutation);
        cooker_free_shader(shader);
    }
    return EXIT_SUCCESS;
}

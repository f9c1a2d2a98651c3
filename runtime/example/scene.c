#include "scene.h"

#include <math.h>
#include <string.h>

#include "support.h"

#define TURN 6.2831853f
#define TUBE 0.42f

static void put_vertex(Scene *scene, int index, int ring, int side)
{
    float u = (float)ring / RINGS, v = (float)side / SIDES;
    float x = cosf(u * TURN), z = sinf(u * TURN), out = cosf(v * TURN), up = sinf(v * TURN);
    memcpy(scene->positions[index], (float[]){x * (1 + TUBE * out), TUBE * up, z * (1 + TUBE * out)}, sizeof(float[3]));
    memcpy(scene->normals[index], (float[]){x * out, up, z * out}, sizeof(float[3]));
    memcpy(scene->tangents[index], (float[]){-z, 0, x, -1}, sizeof(float[4]));
    memcpy(scene->uvs[index], (float[]){u * 8, v * 4}, sizeof(float[2]));
}

/* The texture has four tiles, each with a round stud. The studs of the pale tiles are transparent. */
static void put_texel(Scene *scene, int x, int y)
{
    const int tile = TEXTURE_SIZE / 2;
    float across = ((float)(x % tile) + 0.5f) / (float)tile * 2 - 1;
    float down = ((float)(y % tile) + 0.5f) / (float)tile * 2 - 1;
    bool is_pale = x / tile == y / tile, in_stud = across * across + down * down < 0.6f;
    float normal[3] = {in_stud ? across : 0, in_stud ? down : 0, 1};
    unsigned char pale[] = {235, 228, 215, in_stud ? 0 : 255}, dark[] = {215, 70, 20, 255};
    memcpy(scene->albedo[y][x], is_pale ? pale : dark, sizeof pale);
    for (int channel = 0; channel < 3; channel++)
        scene->bumps[y][x][channel] = (unsigned char)(normal[channel] * 127 + 128);
}

void build_scene(Scene *scene)
{
    static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    for (int index = 0; index < VERTEX_COUNT; index++)
        put_vertex(scene, index, index / 6 / SIDES + corners[index % 6][0], index / 6 % SIDES + corners[index % 6][1]);
    for (int index = 0; index < TEXTURE_SIZE * TEXTURE_SIZE; index++)
        put_texel(scene, index % TEXTURE_SIZE, index / TEXTURE_SIZE);
}

const Uniform *find_uniform(const char *name)
{
    /* The matrices follow Direct3D's conventions: they are left-handed, with y up and row vectors. The eye is at the
     * origin, and looks along z. */
    static const Uniform uniforms[] = {
        {"ViewProjection", {2.9f, 0, 0, 0, 0, 2.9f, 0, 0, 0, 0, 1.1f, 1, 0, 0, -1.1f, 0}},
        {"World", {1, 0, 0, 0, 0, 0.707f, -0.707f, 0, 0, 0.707f, 0.707f, 0, 0, 0.1f, 4.8f, 1}},
        {"ToSun", {-0.5f, 0.7f, -0.51f}},
        {"SunColor", {2.4f, 2.3f, 2.1f}},
        {"SkyColor", {0.16f, 0.2f, 0.28f}},
        {"GroundColor", {0.04f, 0.03f, 0.03f}},
        {"BaseColor", {0.9f, 0.9f, 0.9f, 1}},
        {"Emission", {0, 0.06f, 0.16f}},
        {"Roughness", {0.4f}},
        {"AlphaCutoff", {0.5f}}};
    static const Uniform zeros = {NULL, {0}};
    for (size_t at = 0; at < COUNT(uniforms); at++) {
        if (!strcmp(uniforms[at].name, name))
            return &uniforms[at];
    }
    return &zeros;
}

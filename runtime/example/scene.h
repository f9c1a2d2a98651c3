/* The example's scene is a torus, its textures, and the values of the sample material's cbuffers. */
#ifndef SCENE_H
#define SCENE_H

enum { RINGS = 64, SIDES = 32, VERTEX_COUNT = RINGS * SIDES * 6, TEXTURE_SIZE = 128 };

typedef struct Scene {
    float positions[VERTEX_COUNT][3], normals[VERTEX_COUNT][3], tangents[VERTEX_COUNT][4], uvs[VERTEX_COUNT][2];
    unsigned char albedo[TEXTURE_SIZE][TEXTURE_SIZE][4], bumps[TEXTURE_SIZE][TEXTURE_SIZE][4];
} Scene;

typedef struct Uniform {
    const char *name;
    float values[16];
} Uniform;

void build_scene(Scene *scene);

/* Returns the values for the cbuffer member of this name. A member that is not listed gets zeros. */
const Uniform *find_uniform(const char *name);

#endif

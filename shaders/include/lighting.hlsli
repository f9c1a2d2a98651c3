// Direct light on a surface. QUALITY is LOW (Blinn-Phong) or HIGH (GGX).
#pragma once

#define LOW 0
#define HIGH 1

static const float Pi = 3.14159265;

struct Surface
{
    float3 normal;
    float3 toEye;
    float3 diffuse;
    float3 specular;
    float roughness;
};

float3 Fresnel(float3 headOn, float cosine)
{
    return lerp(headOn, 1.0, pow(1.0 - cosine, 5.0));
}

float Highlight(Surface surface, float3 halfway, float lightCosine)
{
    float alpha = max(surface.roughness * surface.roughness, 0.002);
    float halfCosine = saturate(dot(surface.normal, halfway));
    if (QUALITY == LOW)
    {
        float power = max(2.0 / (alpha * alpha) - 2.0, 1.0);
        return (power + 8.0) / (8.0 * Pi) * pow(halfCosine, power);
    }
    float eyeCosine = max(dot(surface.normal, surface.toEye), 1e-4);
    float spread = alpha / (halfCosine * halfCosine * (alpha * alpha - 1.0) + 1.0);
    float visibility = 0.5 / lerp(2.0 * lightCosine * eyeCosine, lightCosine + eyeCosine, alpha);
    return spread * spread / Pi * visibility;
}

float3 Reflected(Surface surface, float3 toLight, float3 radiance)
{
    float3 halfway = normalize(toLight + surface.toEye);
    float lightCosine = saturate(dot(surface.normal, toLight));
    float3 fresnel = Fresnel(surface.specular, saturate(dot(halfway, toLight)));
    return (surface.diffuse / Pi + fresnel * Highlight(surface, halfway, lightCosine)) * radiance * lightCosine;
}

// The inverse square law, brought smoothly to zero at the light's range.
float Falloff(float distanceSquared, float range)
{
    float edge = saturate(1.0 - distanceSquared / (range * range));
    return edge * edge / max(distanceSquared, 0.01);
}

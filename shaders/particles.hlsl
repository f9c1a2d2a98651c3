// Moves particles, and keeps those that still live.

struct Particle
{
    float3 position;
    float3 velocity;
    float life;
};

cbuffer Simulation : register(b0)
{
    float3 Gravity;
    float Step;
    uint Count;
    float Restitution;
};

StructuredBuffer<Particle> Particles : register(t0);
AppendStructuredBuffer<Particle> Survivors : register(u0);

[numthreads(64, 1, 1)]
void CSMain(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x >= Count)
        return;
    Particle particle = Particles[thread.x];
    particle.velocity += Gravity * Step;
    particle.position += particle.velocity * Step;
    particle.life -= Step;
#if BOUNCE
    if (particle.position.y < 0.0)
    {
        particle.position.y *= -Restitution;
        particle.velocity.y *= -Restitution;
    }
#endif
    if (particle.life > 0.0)
        Survivors.Append(particle);
}

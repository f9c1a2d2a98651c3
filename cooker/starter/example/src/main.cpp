// Draws every permutation of the shader `ball` into one picture. With --live it keeps running, and draws again
// whenever `cooker watch --listen` sends a new version.
#include <cooker.h>
#include <cooker_live.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <thread>

#include "canvas.h"
#include "material.h"

namespace {

constexpr uint32_t columns = 3, rows = 2, ball_count = columns * rows, tile_size = 160, axis_count = 2;

// These are the permutations to draw, row by row.
const CookerDefine balls[ball_count][axis_count] = {
    {{"STRIPES", "0"}, {"LIGHTING", "UNLIT"}},
    {{"STRIPES", "0"}, {"LIGHTING", "MATTE"}},
    {{"STRIPES", "0"}, {"LIGHTING", "GLOSSY"}},
    {{"STRIPES", "1"}, {"LIGHTING", "UNLIT"}},
    {{"STRIPES", "1"}, {"LIGHTING", "MATTE"}},
    {{"STRIPES", "1"}, {"LIGHTING", "GLOSSY"}},
};

const Parameters parameters = {
    {"BaseColor", {0.8f, 0.15f, 0.05f}},
    {"StripeColor", {0.9f, 0.8f, 0.6f}},
    {"ToLight", {-0.48f, 0.6f, 0.64f}},
};

const Vertex square[] = {{-1, -1}, {-1, 1}, {1, -1}, {1, 1}};

// These pointers free what the runtime hands out.
using Bundle = std::unique_ptr<const CookerBundle, decltype(&cooker_close)>;
using Stages = std::unique_ptr<const CookerStageSet, decltype(&cooker_free_stage_set)>;
using Live = std::unique_ptr<CookerLive, decltype(&cooker_live_close)>;

class Scene {
public:
    Scene() { std::memcpy(vertices_.bytes, square, sizeof square); }

    // A game that has frames in flight would keep the old material until those are drawn.
    void set_material(uint32_t ball, const CookerStageSet *stages)
    {
        materials_[ball] = std::make_unique<Material>(gpu_, canvas_.render_pass(), stages, parameters);
    }

    void draw(const std::string &path)
    {
        canvas_.draw([this](VkCommandBuffer commands) {
            VkDeviceSize offset = 0;
            vkCmdBindVertexBuffers(commands, 0, 1, &vertices_.handle, &offset);
            for (uint32_t ball = 0; ball < ball_count; ball++) {
                uint32_t x = ball % columns * tile_size, y = ball / columns * tile_size;
                VkViewport viewport{float(x), float(y), float(tile_size), float(tile_size), 0, 1};
                VkRect2D scissor{{int32_t(x), int32_t(y)}, {tile_size, tile_size}};
                vkCmdSetViewport(commands, 0, 1, &viewport);
                vkCmdSetScissor(commands, 0, 1, &scissor);
                materials_[ball]->bind(commands);
                vkCmdDraw(commands, 4, 1, 0, 0);
            }
        });
        canvas_.save_bmp(path);
        std::cout << "drew " << path << std::endl;
    }

private:
    Gpu gpu_;
    Canvas canvas_{gpu_, {columns * tile_size, rows * tile_size}};
    Buffer vertices_{gpu_, sizeof square, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
    std::unique_ptr<Material> materials_[ball_count];
};

void check(CookerResult result)
{
    if (result != COOKER_OK)
        throw std::runtime_error(std::string("cannot load the shaders: ") + cooker_result_text(result));
}

std::string read_file(const std::string &path)
{
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error("cannot read " + path);
    return {std::istreambuf_iterator<char>(file), {}};
}

// The bytes must outlive the bundle.
Bundle open_bundle(const std::string &bytes)
{
    const CookerBundle *bundle;
    check(cooker_open(bytes.data(), bytes.size(), nullptr, &bundle));
    return {bundle, cooker_close};
}

Stages load(const CookerBundle *bundle, const CookerDefine *defines)
{
    const CookerStageSet *stages;
    CookerResult result = cooker_load_by_name(bundle, "ball", defines, axis_count, &stages);
    if (result == COOKER_NOT_FOUND) {
        char why[256];
        throw std::runtime_error(cooker_explain_miss(bundle, "ball", defines, axis_count, why, sizeof why));
    }
    check(result);
    return {stages, cooker_free_stage_set};
}

// Takes what the watcher has sent, and returns whether a material has changed. A game calls this once a frame.
bool reload(CookerLive *live, Scene &scene)
{
    bool has_changed = false;
    CookerLiveEvent event;
    while (cooker_live_poll(live, &event)) {
        if (event.kind == COOKER_LIVE_ERROR) {
            std::cerr << event.error << std::endl; // The old material stays.
            continue;
        }
        Stages stages(event.stages, cooker_free_stage_set);
        try {
            scene.set_material(event.id, stages.get());
            std::cout << "reloaded ball " << event.id << std::endl;
            has_changed = true;
        } catch (const std::runtime_error &error) {
            std::cerr << "kept ball " << event.id << " as it was: " << error.what() << std::endl;
        }
    }
    return has_changed;
}

void run(const std::string &bundle_path, const std::string &picture_path, uint16_t port)
{
    std::string bytes = read_file(bundle_path);
    Bundle bundle = open_bundle(bytes);
    Live live(port ? cooker_live_open(nullptr, port, nullptr) : nullptr, cooker_live_close);
    Scene scene;
    for (uint32_t ball = 0; ball < ball_count; ball++) {
        Stages stages = load(bundle.get(), balls[ball]);
        scene.set_material(ball, stages.get());
        if (live)
            check(cooker_live_use(live.get(), ball, "ball", balls[ball], axis_count, stages.get()));
    }
    scene.draw(picture_path);

    while (live) { // Ctrl-C ends the program.
        if (reload(live.get(), scene))
            scene.draw(picture_path);
        std::this_thread::sleep_for(std::chrono::milliseconds(16));
    }
}

} // namespace

int main(int argc, char **argv)
{
    int port = argc == 5 && std::strcmp(argv[3], "--live") == 0 ? std::atoi(argv[4]) : 0;
    if (argc != 3 && (port < 1 || port > 65535)) {
        std::cerr << "usage: game BUNDLE PICTURE.bmp [--live PORT]" << std::endl;
        return 2;
    }
    try {
        run(argv[1], argv[2], static_cast<uint16_t>(port));
    } catch (const std::exception &error) {
        std::cerr << "error: " << error.what() << std::endl;
        return 1;
    }
    return 0;
}

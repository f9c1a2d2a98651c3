"""The profile in docs/devices.md allows what it lists, and nothing else that is optional."""

from support.pages import blocks

SOURCE = "RWStructuredBuffer<TYPE> Out; [numthreads(1, 1, 1)] void CS() { Out[0] *= Out[1]; }"


def test_the_example_profile(project):
    [profile] = [block.text for block in blocks("devices.md") if block.language == "json"]
    (project.root / "game.json").write_text(profile)
    project.settings["devices"] = "game.json"
    assert project.header(SOURCE.replace("TYPE", "uint64_t")).requires == ("shaderInt64",)
    assert "shaderFloat64" in project.error(SOURCE.replace("TYPE", "double")).message

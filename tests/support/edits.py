"""Random edits to a small project that is full of what could fool a cache."""

import os
import sys

from support.tools import insist, remove

SOURCE = """\
#include "macros.hlsli"
#include <shared.hlsli>
#include "functions.hlsli"
float4 VS(float4 p : POSITION) : SV_Position { return p * Scale * (A + 1); }
float4 PS() : SV_Target { return PASTE(Pick, WHICH)(Over(INDIRECT)) * Shared() * Bias * (B + 1); }
"""
PIECES = {
    "macros.hlsli": [
        ["#define GLUE(a, b) a##b\n#define PASTE(a, b) GLUE(a, b)"],
        ["#define WHICH One", "#define WHICH Two", "#if B\n#define WHICH Two\n#else\n#define WHICH One\n#endif"],
        ["#define INDIRECT DIRECT", "#define INDIRECT (DIRECT + A)"],
        ["#define DIRECT 1", "#define DIRECT 2", "#define DIRECT 1.5"],
        ["", "// a comment", "\n\n/* another */", "#pragma once"],
    ],
    "functions.hlsli": [
        ["cbuffer C { float Scale, Bias; };", "cbuffer C { float Bias, Pad, Scale; };", "float Scale; float Bias;"],
        ["", "float Loose;", "float Ignored = 1;"],
        ["static float Count = 1;", "static float Count = 2;"],
        ["", "float Bump() { return Count += 1; } static float Bumped = Bump();"],
        ["float Over(float x) { return x + 3; }", "float Over(float x) { return x + 4; }"],
        ["", "float Over(int x) { return x + 5; }"],
        ["float PickOne(float x) { return x * Count; }", "float PickOne(float x) { return x - Count; }"],
        ["float PickTwo(float x) { return x * 7; }", "float PickTwo(float x) { return x * 8; }"],
        ["", "float Uncalled() { return 1; }", "float Uncalled() { return 2; }"],
    ],
}
FAULTS = ["float Dead() { return nothing; }", "float Over(uint x) { return nothing; }", '#include "absent.hlsli"', "}"]


class Editor:
    def __init__(self, project, random, may_break=True):
        self._project, self._random, self._may_break = project, random, may_break
        self._chosen = {name: [options[0] for options in rows] for name, rows in PIECES.items()}
        self._fault = None
        project.settings["include_dirs"] = ["src/linked", "src/near", "src/far"]
        project.settings["extends"] = ["src/.configs/base.yaml", "src/.configs/local.yaml"]
        for name in ("base", "local"):
            project.write(f".configs/{name}.yaml", "strip: false")
        for number, folder in enumerate((".one", ".two")):  # hidden, so that only links lead to them
            project.write(f"{folder}/shared.hlsli", f"float Shared() {{ return {20 + number}; }}")
            shader = {"source": "own.hlsl", "stages": {"pixel": "PS"}}
            project.write(f"{folder}/.more/own.hlsl", f"float4 PS() : SV_Target {{ return {number}; }}")
            project.manifest(f"{folder}/.more/own.yaml", own=shader)
        project.write("main.hlsl", SOURCE)
        project.write("far/shared.hlsli", "float Shared() { return 11; }")
        self._write_manifest("first.yaml", "first")
        for name in PIECES:
            self._save(name)

    def edit(self):
        if self._fault:
            self.mend()
        edits = [self._change_a_piece] * 5 + [self._shadow, self._change_a_manifest, self._move_a_manifest]
        if sys.platform != "win32":  # where links take a privilege
            edits += [self._link_a_header, self._link_an_include_folder, self._link_a_config, self._link_manifests]
        self._random.choice(edits + [self._break] * self._may_break)()

    def mend(self):
        name, self._fault = self._fault, None
        self._save(name or "macros.hlsli")

    def _save(self, name, extra=""):
        """In place with the old time stamp, or by a rename as many editors do."""
        path, text = self._project.src / name, "\n".join([*self._chosen[name], extra])
        if path.exists() and self._random.random() < 0.5:
            before = path.stat()
            insist(lambda: path.write_text(text))
            insist(lambda: os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns)))
        else:
            insist(lambda: self._project.write(f".{name}.swap", text).replace(path))

    def _change_a_piece(self):
        name = self._random.choice(list(PIECES))
        row = self._random.randrange(len(PIECES[name]))
        self._chosen[name][row] = self._random.choice(PIECES[name][row])
        self._save(name)

    def _break(self):
        self._fault = "functions.hlsli"
        if self._random.random() < 0.2:
            remove(self._project.src / self._fault)
        else:
            self._save(self._fault, self._random.choice(FAULTS))

    def _shadow(self):
        near = self._project.src / "near"
        if near.exists():
            remove(near / "shared.hlsli")
            remove(near)
        else:
            self._project.write("near/shared.hlsli", f"float Shared() {{ return {self._random.randint(12, 14)}; }}")

    def _relink(self, name, targets):
        """Makes the name lead to one of the targets, or removes it for None. Returns its path."""
        path = self._project.src / name
        path.unlink(missing_ok=True)
        if target := self._random.choice(targets):
            path.symlink_to(target)
        return path

    def _link_a_header(self):
        path = self._relink("far/shared.hlsli", ["../.one/shared.hlsli", "../.two/shared.hlsli", None])
        if not path.exists():
            path.write_text("float Shared() { return 11; }")

    def _link_an_include_folder(self):
        """The link leads through a second one, which may be all that changes."""
        self._relink(".between", [".one", ".two", "nowhere"])
        if not (self._project.src / "linked").is_symlink():
            self._relink("linked", [".between"])

    def _link_a_config(self):
        path = self._relink(".configs/local.yaml", ["base.yaml", None])
        if not path.exists():
            path.write_text("strip: true")

    def _link_manifests(self):
        self._relink("far/more", ["../.one/.more", "../.two/.more", "..", None])

    def _change_a_manifest(self):
        self._write_manifest("first.yaml", "first")

    def _move_a_manifest(self):
        found = list(self._project.src.glob("extra*.yaml"))
        name = f"extra{self._random.randrange(3)}.yaml"
        if not found:
            self._write_manifest(name, "extra")
        elif self._random.random() < 0.5:
            insist(lambda: found[0].replace(self._project.src / name))
        else:
            remove(found[0])

    def _write_manifest(self, file, name):
        axes = {axis: self._random.sample(range(3), 2) for axis in "AB"}
        shader = {"source": "main.hlsl", "stages": {"vertex": "VS", "pixel": "PS"}, "permutations": axes}
        self._project.manifest(file, **{name: shader})

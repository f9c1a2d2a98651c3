"""`cooker init` loses none of a user's files or lines. tests/docs/test_tutorial.py runs the example."""

import pytest

import cooker
from support.tools import COOKER, need, run

OURS = b"# The cooker and the build write these.\n/out/\n/.cooker-cache/\n/build/\n"


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("example", [False, True])
def test_git_sees_only_the_files_that_init_wrote(tmp_path, example):
    written = {path.relative_to(tmp_path).as_posix() for path in cooker.init_project(tmp_path, example=example)}
    assert written == set(files_in(tmp_path))
    run(*COOKER, "cook", cwd=tmp_path)
    (tmp_path / "build").mkdir()
    (tmp_path / "build/CMakeCache.txt").touch()
    if example:
        run(*COOKER, "cook", "-c", "release.yaml", cwd=tmp_path)
        (tmp_path / "picture.bmp").touch()
    run(need("git"), "init", cwd=tmp_path)
    untracked = run("git", "ls-files", "--others", "--exclude-per-directory=.gitignore", cwd=tmp_path).stdout
    assert set(untracked.splitlines()) == written


@pytest.mark.parametrize(
    ("own", "added"),
    [
        (b"", OURS),
        (b"*.obj\n", b"\n" + OURS),
        (b"*.obj", b"\n\n" + OURS),
        (b"# caf\xe9\r\n*.obj\r\n", b"\r\n" + OURS.replace(b"\n", b"\r\n")),
        (b"\xef\xbb\xbfout\n", b"\n" + OURS.replace(b"/out/\n", b"")),
        (b"# out\nsrc/build/\n", b"\n" + OURS),
        (b"build/*\n!build/notes.txt\n", b"\n" + OURS.replace(b"/build/\n", b"")),
        (b"!/out/\n**/.cooker-cache\nbuild/ ", b""),
    ],
)
def test_a_gitignore_only_gains_the_lines_that_it_lacks(tmp_path, own, added):
    (gitignore := tmp_path / ".gitignore").write_bytes(own)
    assert (gitignore in cooker.init_project(tmp_path)) == bool(added)
    assert gitignore.read_bytes() == own + added


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("CMakeLists.txt", b"mine", "exists already"),
        ("src/main.cpp", b"mine", "exists already"),
        ("src", b"mine", "needs a folder"),
        (".gitignore", "*.obj\r\n".encode("utf-16"), "UTF-16"),
        (".gitignore/file", b"mine", "cannot read"),
    ],
)
def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path, name, contents, message):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(contents)
    complaint = run(*COOKER, "init", "--example", cwd=tmp_path, ok=2).stderr
    assert message in complaint and name.partition("/")[0] in complaint
    assert files_in(tmp_path) == {name: contents}

import gzip

import pytest

from owlnets import InputError, files


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    (tmp_path / "out.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), files.writing(tmp_path / "out.txt") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.txt": "old"}


def test_files_written_together_change_together(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), files.writing_together(tmp_path, ["a", "b"]) as drafts:
        (drafts / "a").write_text("new")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


def test_a_name_that_ends_in_gz_is_packed_and_unpacked(tmp_path):
    with files.writing(tmp_path / "a.GZ") as file:
        file.write("\ufeffé\r\n".encode())
    assert gzip.decompress((tmp_path / "a.GZ").read_bytes()).decode() == "\ufeffé\r\n"
    assert files.read_text(tmp_path / "a.GZ") == "é\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cut.gz", gzip.compress(bytes(range(32, 127)) * 50)[:-12], "cut off"),
        ("plain.gz", b"not packed", "not gzip"),
        ("latin.txt", b"one\ntw\xf6", "line 2: this is not UTF-8"),
        ("bomb.gz", gzip.compress(b" " * (10 << 20)) * 100, "unpacks to more than 300 times"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        files.read_text(tmp_path / name)

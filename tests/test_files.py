import pytest

from labcore.files import write_atomically


def test_write_replaces_the_file_and_creates_its_directory(tmp_path):
    path = tmp_path / "new" / "file"
    for content in (b"first", b"second"):
        write_atomically(path, content)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"second"]


def test_failed_write_names_the_target_and_leaves_no_temporary_file(tmp_path):
    (path := tmp_path / "directory").mkdir()
    with pytest.raises(OSError) as error:
        write_atomically(path, b"content")
    assert error.value.filename == str(path)
    assert list(tmp_path.iterdir()) == [path]

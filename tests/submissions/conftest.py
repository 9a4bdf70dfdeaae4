import pytest
from classroom import COURSE, build_zip, write_files

from labcore.submissions.reader import read_submissions


@pytest.fixture
def read_source(tmp_path):
    """Return a function that writes `files` as SOURCE and returns the `SubmittedClass`."""

    def read_source(files, as_zip=False, **options):
        source = tmp_path / ("class.zip" if as_zip else "class")
        if as_zip:
            source.write_bytes(files if isinstance(files, bytes) else build_zip(files))
        else:
            write_files(source, files)
        scratch_directory = tmp_path / "scratch"
        scratch_directory.mkdir(exist_ok=True)
        return read_submissions(
            source, COURSE, scratch_directory, excluded_paths=[source / "out"], **options
        )

    return read_source


@pytest.fixture
def read_class(read_source):
    """Return a function like `read_source` that returns the submissions by name."""

    def read_class(*arguments, **options):
        return {each.identity.name: each for each in read_source(*arguments, **options).students}

    return read_class

import pytest

from transcouplet.corpus.reading import read_pairs


@pytest.fixture
def read_text(tmp_path):
    def write_and_read(text, suffix="txt", encoding="utf-8", layout="auto"):
        path = tmp_path / f"couplets.{suffix}"
        path.write_bytes(text.encode(encoding))
        return read_pairs(path, layout)

    return write_and_read

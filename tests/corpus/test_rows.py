import io

import pytest

from transcouplet.corpus import rows
from transcouplet.corpus.rows import read_rows
from transcouplet.errors import InputError


@pytest.fixture
def file(tmp_path):
    return tmp_path / "lines.txt"


def set_stdin(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("lines", [["柳绿江南岸"], ["", "柳绿江南岸", "", "梅红塞北春", ""]])
def test_read_rows_is_independent_of_encoding_and_line_ending(file, encoding, ending, lines):
    file.write_bytes("".join(line + ending for line in lines).encode(encoding))
    assert read_rows(file) == lines


@pytest.mark.parametrize("encoding", ["big5", "gbk"])
@pytest.mark.parametrize("text", ["聚會迎新歲", "親朋聚會歡聲滿\t兒女團圓笑語多"])
def test_read_rows_tells_big5_from_gbk(file, encoding, text):
    file.write_bytes(text.encode(encoding))
    assert read_rows(file) == [text]


@pytest.mark.parametrize("encoding", ["big5", "gbk"])
def test_read_rows_rejects_legacy_encoding_too_short_to_detect(file, encoding):
    file.write_bytes("聚會\n".encode(encoding))
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_rows(file)


@pytest.mark.parametrize(("text", "lines"), [("", []), ("山\f水\n云", ["山\f水", "云"])])
def test_read_rows_splits_only_at_newlines(file, text, lines):
    file.write_bytes(text.encode())
    assert read_rows(str(file)) == lines


def test_read_rows_reads_stdin_for_dash(monkeypatch):
    set_stdin(monkeypatch, "柳绿江南岸".encode("gbk"))
    assert read_rows("-") == ["柳绿江南岸"]


@pytest.mark.parametrize("content", [b"PK\x03\x04\0\0", bytes(range(256)), b"\x80\xff\x80"])
def test_read_rows_rejects_binary_content(file, content):
    file.write_bytes(content)
    with pytest.raises(InputError, match=r"lines\.txt: it is not text"):
        read_rows(file)


def test_read_rows_names_missing_file_or_directory(file):
    with pytest.raises(InputError, match=r"lines\.txt: no such file"):
        read_rows(file)
    file.mkdir()
    with pytest.raises(InputError, match=r"lines\.txt: is a directory"):
        read_rows(file)


def test_read_rows_rejects_file_or_stdin_over_size_limit(file, monkeypatch):
    monkeypatch.setattr(rows, "MAX_BYTES", 4)
    file.write_bytes(b"12345")
    set_stdin(monkeypatch, b"12345")
    for path in (file, "-"):
        with pytest.raises(InputError, match="over the limit"):
            read_rows(path)

import re

import pytest

from scripts import claims
from tests.tiny import SAMPLE
from transcouplet.files import write_lines


@pytest.fixture
def directory(tmp_path):
    uppers, lowers = zip(*SAMPLE[:60], strict=True)
    files = {"test/in": uppers, "test/out": lowers}
    files |= dict.fromkeys(["anchi_decoder", "anchi_transformer"], lowers[:30] + uppers[30:])
    files |= {"fusion_decoder": lowers, "fusion_transformer": uppers}
    for name, lines in files.items():
        write_lines(tmp_path / f"{name}.txt", lines)
    return tmp_path


def test_claims_compares_its_own_two_variants_in_each_column(directory, capsys):
    claims.main([directory], directory)
    rows = capsys.readouterr().out.splitlines()[2:]
    assert len(rows) == 2
    for row in rows:
        cells = [map(float, re.findall(r"[+-][\d.]+", cell)) for cell in row.split("|")[3:-1]]
        signs = [{(value > 0) - (value < 0) for value in cell} for cell in cells]
        assert signs == [{1}, {-1}, {0}, {1}]


def test_claims_rejects_outputs_with_wrong_row_count(directory):
    write_lines(directory / "fusion_decoder.txt", ["山水"])
    with pytest.raises(SystemExit, match=r"fusion_decoder\.txt"):
        claims.main([directory], directory)
